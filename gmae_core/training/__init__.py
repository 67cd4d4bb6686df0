"""Networks, training loops and export. The only package that imports torch."""
