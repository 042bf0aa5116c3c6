// The page's calculator. It follows equation.py and prediction.py, and a test compares their results.
{
  const box = document.querySelector(".calculator");
  const { equation, threshold } = JSON.parse(box.querySelector("script").textContent);
  const fields = [...box.querySelectorAll("input, select")];
  const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

  // A field's number, or the index of its level. It is null if the field is empty, and NaN if it holds something else.
  const read = (field, { levels, written_unit }) => {
    if (!field.value.trim()) return null;
    if (levels.length) return levels.indexOf(field.value);
    const text = field.value.replace(written_unit, "").replace(/\s/g, "").replace(",", ".").replace("−", "-");
    return NUMBER.test(text) && isFinite(text) ? Number(text) : NaN;
  };

  // The terms that a restricted cubic spline adds to the value itself.
  const bends = (x, knots) => {
    const [c, d] = knots.slice(-2);
    const cube = (knot) => Math.max(x - knot, 0) ** 3;
    const bend = (t) => (cube(t) - (cube(c) * (d - t)) / (d - c) + (cube(d) * (c - t)) / (d - c)) / (d - knots[0]) ** 2;
    return knots.slice(0, -2).map(bend);
  };

  const logOdds = ({ variable, coefficients, gap_coefficient }, value) => {
    const [low, high] = variable.bounds ?? [-Infinity, Infinity];
    const x = Math.min(Math.max(value ?? variable.filled_with, low), high);
    const terms = variable.levels.length ? coefficients.map((_, index) => x === index + 1) : [x, ...bends(x, variable.knots)];
    return coefficients.reduce((sum, each, index) => sum + each * terms[index], value === null ? gap_coefficient : 0);
  };

  const findDoubts = (values) => {
    const doubts = new Set();
    equation.predictors.forEach(({ usual_range: usual }, index) => {
      const value = values[index];
      if (Number.isNaN(value)) doubts.add("unread").add(`unread-${index}`);
      if (usual && value !== null && (value < usual[0] || value > usual[1])) doubts.add("unusual").add(`unusual-${index}`);
    });
    // The blank of a tick box is an answer, unless nothing else is filled in either.
    const isBlank = (value, index) => value === null || fields[index].value === "(blank)";
    const hasGap = values.includes(null);
    if (hasGap && !doubts.has("unread") && (values.every(isBlank) || !equation.fills_gaps)) doubts.add("empty");
    return doubts;
  };

  // One decimal, or more if the risk would wrongly read as 0 % or as 100 %.
  const percent = (risk) => {
    const decimals = Math.min(Math.max(Math.ceil(-Math.log10(100 * Math.min(risk, 1 - risk))), 1), 6);
    return risk.toLocaleString("fr", { style: "percent", minimumFractionDigits: decimals });
  };

  const show = () => {
    const values = equation.predictors.map(({ variable }, index) => read(fields[index], variable));
    const conditions = findDoubts(values);
    const z = equation.predictors.reduce((sum, each, index) => sum + logOdds(each, values[index]), equation.intercept);
    const risk = 1 / (1 + Math.exp(-z));
    const hasRisk = !conditions.has("unread") && !conditions.has("empty");
    if (hasRisk) conditions.add(risk > threshold ? "above" : "below");
    else conditions.delete("unusual");
    box.querySelector("output").textContent = hasRisk ? percent(risk) : "";
    for (const exact of box.querySelectorAll(".exact")) {
      exact.textContent = risk.toLocaleString("fr", { minimumSignificantDigits: 6, maximumSignificantDigits: 6 });
    }
    for (const each of box.querySelectorAll("[data-when]")) each.hidden = !conditions.has(each.dataset.when);
    fields.forEach((field, index) => (field.ariaInvalid = Number.isNaN(values[index])));
  };

  for (const field of fields) if (field.querySelector("[value='(blank)']")) field.value = "(blank)";
  for (const type of ["input", "change"]) box.addEventListener(type, show);
  show();
  box.hidden = false;
}
