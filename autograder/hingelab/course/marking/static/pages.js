// The pages that the server draws: the overview, the students, one student, and the log.

import { $, element, isTyping, keyOf, notify, send, signIn, toggleNames } from "./common.js";

const forms = [...document.querySelectorAll("form.mark")];
const unsaved = () => forms.filter((form) => form.classList.contains("changed"));

async function save(form, more = {}) {
  const status = $("output", form);
  const fields = Object.fromEntries(new FormData(form));
  // A score that the rubric gave keeps its items, unless another number was typed.
  const kept = form.elements.score.value === form.elements.score.defaultValue;
  const items = kept ? JSON.parse(form.dataset.items) : null;
  try {
    const saved = await send("save", { ...fields, items, ...more });
    form.elements.version.value = saved.version;
    form.elements.score.defaultValue = fields.score;
    form.dataset.items = JSON.stringify(items);
    form.classList.remove("changed");
    sessionStorage.saved = saved.action ?? "";
    status.className = "";
    status.textContent = "Saved.";
    if (!unsaved().length) location.reload();
  } catch (refusal) {
    form.classList.add("changed");
    status.className = refusal.conflict ? "conflict" : "error";
    const advice = refusal.conflict ? " Reload the page to see it." : "";
    status.textContent = `Not saved. ${refusal.message}${advice}`;
  }
}

async function undo(action) {
  try {
    await send("undo", { action: Number(action) });
    location.reload();
  } catch (refusal) {
    notify(`Not undone. ${refusal.message}`, "error");
  }
}

function switchNames() {
  toggleNames();
  location.reload();
}

await signIn();
$("#names").onclick = switchNames;

for (const form of forms) {
  form.oninput = () => form.classList.add("changed");
  form.onsubmit = (event) => {
    event.preventDefault();
    save(form);
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches("textarea")) {
      event.preventDefault();
      save(form);
    }
  };
}
for (const button of document.querySelectorAll("[data-undo]")) {
  button.onclick = () => undo(button.dataset.undo);
}
if (sessionStorage.saved) {
  const action = sessionStorage.saved;
  notify("Saved. ", "info", element("button", { onclick: () => undo(action) }, "Undo"));
  delete sessionStorage.saved;
}

$("#filter")?.addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const row of document.querySelectorAll("tbody tr")) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted);
  }
});

document.addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  if (key === "n") switchNames();
  else $(`a[data-key="${CSS.escape(key)}"]`)?.click();
});
window.addEventListener("beforeunload", (event) => {
  if (unsaved().length) event.preventDefault();
});
document.body.dataset.ready = "";
