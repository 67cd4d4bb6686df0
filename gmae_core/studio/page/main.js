// The project as the server has it, and what the user can do to it.

import * as camera from "./camera.js";
import { $, element, request, sleep, toast } from "./common.js";
import { showReport } from "./report.js";

const ENOUGH = 5, MOTION_S = 2;
const WORDING = {
  handshape: {
    capture: `Capture ${ENOUGH}`,
    accept: "image/*,.heic,video/*",
    advice: "Hold the shape, and turn and move your hand a little between shots.",
  },
  motion: {
    capture: `Record ${MOTION_S} s`,
    accept: "video/*",
    advice: "Do the motion once after the countdown. Record at least two motions, five times each.",
  },
};
let project = null, kind = "handshape", chosenId = null, capturing = false;

const listed = () => project.gestures.filter((gesture) => gesture.kind === kind);
const chosen = () => listed().find((gesture) => gesture.id === chosenId) ?? listed()[0];

async function refresh() {
  const latest = await request("GET", "project");
  if (JSON.stringify(latest) !== JSON.stringify(project)) {
    project = latest;
    render();
  }
}

const action = (work) => async (event) => {
  event.preventDefault();
  try {
    await work(event);
    await refresh();
  } catch (error) {
    toast(error.message, true);
  }
  render();
};

// Rebuilds a list only when its content changes, so that focus and loaded pictures stay.
function fill(list, content, make) {
  const key = JSON.stringify(content);
  if (list.dataset.key !== key) list.replaceChildren(...make());
  list.dataset.key = key;
}

function render() {
  const gesture = chosen(), { job, topics } = project, report = project.reports[kind];
  $("project").textContent = project.name;
  for (const tab of $("kinds").children) tab.ariaPressed = tab.dataset.kind === kind;
  fill($("gestures"), [listed(), gesture?.id], () => listed().map(gestureRow));
  fill($("examples"), [gesture], () => gesture?.examples.map((e) => exampleTile(gesture, e)) ?? []);
  const source = $("source").value;
  fill($("source"), [topics], () => [
    new Option("Camera off", ""),
    new Option("This computer's webcam", "webcam"),
    ...(topics ?? []).map((topic) => new Option(`ROS ${topic}`, topic)),
  ]);
  $("source").value = source;

  $("chosen").textContent = gesture?.name ?? "";
  $("camera-off").hidden = camera.isOn();
  $("capture").textContent = WORDING[kind].capture;
  $("capture").disabled = !gesture || !camera.isOn() || capturing;
  $("choose-files").disabled = !gesture;
  $("files").accept = WORDING[kind].accept;
  $("advice").textContent = gesture ? WORDING[kind].advice : "Start by naming a gesture.";

  $("replaces").hidden = kind !== "motion";
  $("train").disabled = !gesture || Boolean(job?.running);
  $("train").textContent = job?.running ? `Training… ${Math.round(100 * job.progress)}%` : "Train";
  Object.assign($("progress"), { hidden: !job?.running, value: job?.progress ?? 0 });
  const problems = job?.kind === kind && job.error ? [job.error] : (report?.warnings ?? []);
  fill($("problems"), problems, () => problems.map((text) => element("li", {}, text)));
  showReport(report);
  $("download").href = `api/models/${kind}.zip`;
  Object.assign($("deploy"), { disabled: !topics, title: topics ? "" : "The studio was started without ROS." });
}

function removeButton(ariaLabel, work) {
  return element("button", { className: "remove", ariaLabel, title: ariaLabel, onclick: action(work) }, "×");
}

function gestureRow({ id, name, examples }) {
  const remove = () =>
    (!examples.length || confirm(`Delete ${name} and its ${examples.length} examples?`)) &&
    request("DELETE", `gestures/${id}`);
  return element(
    "li",
    { className: id === chosen().id ? "selected" : "" },
    element("button", { className: "name", title: name, onclick: action(() => (chosenId = id)) }, name),
    element("span", { className: examples.length < ENOUGH ? "count few" : "count" }, examples.length),
    removeButton(`Delete ${name}`, remove),
  );
}

function exampleTile(gesture, example) {
  const path = `gestures/${gesture.id}/examples/${example.id}`;
  return element(
    "li",
    {},
    element("img", { src: `api/${path}`, alt: `Example of ${gesture.name}`, loading: "lazy" }),
    removeButton("Delete example", () => request("DELETE", path)),
    example.has_hand ? "" : element("span", { className: "flag" }, "no hand found"),
  );
}

async function addExample(gesture, content) {
  await request("POST", `gestures/${gesture.id}/examples`, content);
  await refresh();
}

async function capture() {
  const gesture = chosen();
  capturing = true;
  render();
  try {
    for (const count of [3, 2, 1]) {
      $("cue").textContent = count;
      await sleep(500);
    }
    $("cue").textContent = gesture.kind === "motion" ? "Go" : "";
    if (gesture.kind === "motion") return await addExample(gesture, await camera.record(MOTION_S));
    for (let shot = 0; shot < ENOUGH; shot++) {
      await Promise.all([addExample(gesture, await camera.snapshot()), sleep(500)]);
    }
  } finally {
    capturing = false;
    $("cue").textContent = "";
  }
}

async function upload() {
  const gesture = chosen(), failures = [];
  for (const file of [...$("files").files]) {
    await addExample(gesture, file).catch((error) => failures.push(`${file.name}: ${error.message}`));
  }
  $("files").value = "";
  if (failures.length) throw new Error(failures.join(" "));
}

$("kinds").onclick = action((event) => (kind = event.target.dataset.kind ?? kind));
$("new-gesture").onsubmit = action(async ({ target: form }) => {
  chosenId = (await request("POST", "gestures", { name: form.elements.name.value, kind })).id;
  form.reset();
});
$("source").onchange = () => camera.choose($("source").value, render);
$("capture").onclick = action(capture);
$("choose-files").onclick = () => $("files").click();
$("files").onchange = action(upload);
$("train").onclick = action(() => request("POST", `models/${kind}/train?keep_shipped=${$("keep").control.checked}`));
$("deploy").onclick = action(async () => {
  toast(await request("POST", `models/${kind}/deploy`));
});

for (;;) {
  await refresh().catch((error) => toast(error.message, true));
  await sleep(project?.job?.running ? 300 : 1500);
}
