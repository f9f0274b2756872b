// The rubric beside an answer, and the dialog that changes it.

import { $, element, points, send } from "./common.js";

export const FULL_MARKS = 0;

/** The items that full marks stand for. */
const earning = (rubric) => rubric.items.filter((item) => item.points > 0).map((item) => item.id);

export function toggled(rubric, ticked, id) {
  const now = ticked?.includes(FULL_MARKS) ? earning(rubric) : (ticked ?? []);
  return now.includes(id) ? now.filter((each) => each !== id) : [...now, id];
}

export function scoreOf(rubric, ticked) {
  if (ticked.includes(FULL_MARKS)) return rubric.maximum;
  const chosen = rubric.items.filter((item) => ticked.includes(item.id));
  const total = chosen.reduce((sum, item) => sum + item.points, 0);
  return Math.min(Math.max(total, 0), rubric.maximum);
}

function row(key, html, weight, state, onclick) {
  const words = element("span", { className: "words", innerHTML: html, dir: "auto" });
  const button = element("button", { className: "item", tabIndex: -1, onclick },
    element("kbd", {}, key), words, element("b", {}, weight));
  button.setAttribute("aria-pressed", state);
  return button;
}

export function drawRubric(rubric, ticked, choose) {
  const full = ticked?.includes(FULL_MARKS) ?? false;
  const rows = rubric.items.map((item, index) => {
    const state = full && item.points > 0 ? "mixed" : (ticked?.includes(item.id) ?? false);
    const weight = (item.points < 0 ? "−" : "+") + points(Math.abs(item.points));
    return row(String(index + 1), item.html, weight, state, () => choose(toggled(rubric, ticked, item.id)));
  });
  $("#items").replaceChildren(
    ...rows,
    row("F", "Full marks", points(rubric.maximum), full, () => choose([FULL_MARKS])),
    row("0", "No points", "0", ticked?.length === 0, () => choose([])),
  );
  const total = rubric.items.reduce((sum, item) => sum + Math.max(item.points, 0), 0);
  const uneven = rubric.items.length && points(total) !== points(rubric.maximum);
  $("#uneven").textContent = uneven
    ? `The items add up to ${points(total)}, and the question is worth ${points(rubric.maximum)}.` : "";
}

function editableRow(item) {
  const text = element("textarea", { value: item.text, rows: 2, dir: "auto", name: "text", ariaLabel: "Item",
    placeholder: item.id ? "" : "A new item" });
  const weight = element("input", { value: item.id ? points(item.points) : "", name: "points",
    inputMode: "decimal", ariaLabel: "Points", placeholder: "Points", autocomplete: "off" });
  const remove = element("label", {}, element("input", { type: "checkbox", name: "removed" }), " Remove");
  const used = element("span", { className: "quiet" }, item.id ? `in ${item.uses} mark${item.uses === 1 ? "" : "s"}` : "");
  return element("div", { className: "editable" }, text, weight, element("div", {}, item.id ? remove : "", used));
}

/** Resolves with the server's answer, or with nothing if the rubric on the page still holds. */
export function editRubric(cell, rubric, adding) {
  const dialog = $("#rubric-dialog"), form = $("form", dialog);
  const rows = [...rubric.items, { text: "" }].map(editableRow);
  $(".rows", dialog).replaceChildren(...rows);
  $("output", dialog).textContent = "";
  $("#rubric-cancel").onclick = () => dialog.close();
  dialog.showModal();
  $("textarea", adding ? rows.at(-1) : rows[0]).focus();
  return new Promise((done) => {
    let sending = false, refused;
    dialog.onclose = () => {
      if (!dialog.open) done(refused); // or it is the late event of a dialog dismissed just before
    };
    dialog.oncancel = (event) => {
      if (sending) event.preventDefault();
    };
    form.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || event.target.matches("button")) return;
      event.preventDefault();
      form.requestSubmit();
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (sending) return;
      const items = rows.map((each, index) => ({
        seen: rubric.items[index] ?? null,
        text: $("[name=text]", each).value,
        points: $("[name=points]", each).value,
        removed: $("[name=removed]", each)?.checked ?? false,
      }));
      sending = true;
      try {
        done(await send("rubric", { cell, items }));
        dialog.close();
      } catch (refusal) {
        refused = { message: "" };
        const advice = refusal.conflict ? " Press Esc to see it." : "";
        $("output", dialog).textContent = `Not saved. ${refusal.message}${advice}`;
      } finally {
        sending = false;
      }
    };
  });
}
