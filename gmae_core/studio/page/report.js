// The result of training: accuracy and the confusion matrix.

import { $, element } from "./common.js";

export function showReport(report) {
  $("result").hidden = !report;
  if (!report) return;
  $("accuracy").textContent = report.samples ? `${Math.round(100 * report.accuracy)}%` : "Trained";
  $("basis").textContent = report.samples
    ? `of ${report.samples} examples that were held out from training`
    : "Add more examples to have some held out and scored.";
  $("confusion").replaceChildren(...(report.samples ? matrix(report.confusion) : []));
}

function matrix({ labels, counts }) {
  const heading = (label, scope) => element("th", { scope, title: label }, label);
  const rows = counts.flatMap((row, shown) => {
    const total = row.reduce((sum, count) => sum + count);
    const cells = row.map((count, read) => {
      const cell = element("td", {}, count || "");
      const colour = read === shown ? "64 214 160" : "255 123 114";
      if (count) cell.style.background = `rgb(${colour} / ${0.2 + (0.45 * count) / total})`;
      return cell;
    });
    return total ? [element("tr", {}, heading(labels[shown], "row"), ...cells)] : [];
  });
  const top = element("tr", {}, element("th"), ...labels.map((label) => heading(label, "col")));
  return [element("caption", {}, "Rows were shown; columns were read."), top, ...rows];
}
