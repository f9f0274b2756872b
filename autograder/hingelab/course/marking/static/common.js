// What every page of the desk shares: who is marking, talking to the server, and the notice bar.

export const $ = (selector, within = document) => within.querySelector(selector);
export const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
const PATIENCE = 20_000;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const points = (number) => String(Math.round(number * 10_000) / 10_000);

/** An error stays until the next notice replaces it. */
export function notify(text, kind = "info", ...buttons) {
  $("#notice").className = text ? kind : "";
  $("#notice").textContent = text;
  $("#notice").append(...buttons);
}

export class Refusal extends Error {
  constructor(message, conflict = false) {
    super(message);
    this.conflict = conflict;
  }
}

export async function send(path, body, options = {}) {
  let response, answer;
  try {
    response = await fetch(`/api/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ who: localStorage.who, tab, ...body }),
      signal: AbortSignal.timeout(PATIENCE),
      ...options,
    });
    answer = await response.json();
  } catch {
    throw new Refusal("The desk did not answer. Check that it is running, then try again.");
  }
  if (!response.ok) throw new Refusal(answer.error, response.status === 409);
  return answer;
}

export const namesShown = () => document.cookie.split("; ").includes("hingelab-names=1");

export function toggleNames() {
  document.cookie = `hingelab-names=${namesShown() ? 0 : 1}; path=/; SameSite=Strict`;
  $("#names").setAttribute("aria-pressed", namesShown());
}

function askName() {
  const dialog = $("#who-dialog");
  $("input", dialog).value = localStorage.who ?? "";
  dialog.showModal();
  return new Promise((done) => {
    dialog.onclose = () => {
      const name = $("input", dialog).value.trim();
      if (name) localStorage.who = name;
      done();
    };
  });
}

/** Resolves once the log has a name to write down. */
export async function signIn() {
  $("#who").onclick = async () => {
    await askName();
    $("#who").textContent = localStorage.who;
  };
  while (!localStorage.who) await askName();
  $("#who").textContent = localStorage.who;
}

/** A field keeps the focus for a moment after its dialog has closed. */
export const isTyping = (event) =>
  event.target.matches("textarea, input:not([type=checkbox])") && !event.target.closest("dialog:not([open])");

/** By position too, since a French keyboard needs Shift for digits, and a Russian one has no F. */
export function keyOf(event) {
  const typed = event.key.toLowerCase();
  const [, digit, letter] = event.code.match(/^(?:Digit(.)|Key(.))$/) ?? [];
  if (/^[a-z0-9?]/.test(typed)) return typed;
  return digit ?? (letter && typed > "~" ? letter.toLowerCase() : typed);
}

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

document.addEventListener("click", (event) => {
  if (event.target.matches(".prose img")) event.target.classList.toggle("whole");
});
