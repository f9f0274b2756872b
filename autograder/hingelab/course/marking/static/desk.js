// Marking by keyboard. Only HTML that the server has cleaned is ever given to innerHTML.

import { $, element, isTyping, keyOf, notify, points, send, signIn, toggleNames } from "./common.js";
import { drawRubric, editRubric, FULL_MARKS, scoreOf, toggled } from "./rubric.js";

const HEARTBEAT = 15_000, ABSENT = 600_000, SUGGESTIONS = 6;
const queue = document.body.dataset.queue;
const [score, extra, comment, together] = ["#score", "#extra", "#comment", "#together"].map((id) => $(id));
const memory = `actions ${document.body.dataset.desk} ${queue}`;
const actions = JSON.parse(sessionStorage[memory] ?? "[]"); // this tab's own, the latest last
const trail = []; // the answers seen before this one
let view, card; // as the server last sent them
let ticked = null; // null while the score is typed, or not chosen yet
let changed = false, busy = false, early = false, suggested = -1, lastActive = Date.now();

const here = () => (card ? { student: card.student, cell: card.cell } : {});

/** One request at a time: a key pressed meanwhile would act on an answer that nobody has seen. */
async function exclusively(failure, work) {
  if (busy) return;
  busy = document.body.ariaBusy = true;
  [early, lastActive] = [false, Date.now()];
  try {
    await work();
    if (early && card) notify(`${$("#notice").textContent} Keys pressed before this answer showed were ignored.`, "conflict");
  } catch (refusal) {
    notify(`${failure} ${refusal.message}`, refusal.conflict ? "conflict" : "error");
  } finally {
    busy = document.body.ariaBusy = false;
  }
}

function show(next, keepDraft = false) {
  const same = card && next.card?.student === card.student && next.card.cell === card.cell;
  [view, card] = [next, next.card];
  drawProgress(view.progress);
  $("#desk").hidden = !card;
  $("#done").hidden = Boolean(card);
  $("#done").innerHTML = view.done;
  history.replaceState(null, "", card ? `#${card.student}/${encodeURIComponent(card.cell)}` : location.pathname);
  if (!keepDraft || !same) takeDraft();
  if (!card) return;
  $("#question").innerHTML = card.question;
  $("#answer").innerHTML = card.answer;
  if (!same) {
    $("#answer").scrollTop = 0;
    // Neighbours can be so alike that nothing else seems to change.
    $("#answer").animate({ opacity: [0.35, 1] }, 140);
  }
  $("#rubric").hidden = !card.rubric;
  score.parentElement.hidden = !card.maximum && card.mark.score === null;
  $("#twins").hidden = !card.twins;
  $("#twins span").textContent = `Mark ${card.twins} identical answer${card.twins === 1 ? "" : "s"} with this one`;
  $("#maximum").textContent = points(card.maximum);
  score.placeholder = card.automatic === null ? "" : points(card.automatic);
  draw();
}

function takeDraft() {
  changed = false;
  suggested = -1;
  document.activeElement.blur();
  if (!card) return;
  ticked = card.rubric && card.mark.items;
  score.value = card.mark.score === null ? "" : points(card.mark.score);
  extra.value = card.mark.extra ? points(card.mark.extra) : "";
  comment.value = card.mark.comment;
  together.checked = true;
}

function drawProgress({ done, total, words }) {
  Object.assign($("progress"), { value: done, max: total || 1, hidden: queue === "review" });
  $("#count").textContent = words;
}

function draw() {
  if (card.rubric) drawRubric(card.rubric, ticked, choose);
  if (ticked) score.value = points(scoreOf(card.rubric, ticked));
  drawSuggestions();
}

function choose(items) {
  if (busy) return;
  [ticked, changed] = [items, true];
  document.activeElement.blur();
  draw();
}

function suggestions() {
  const words = comment.value.toLowerCase().split(/\s+/);
  const fits = (text) => words.every((word) => text.toLowerCase().includes(word));
  return card.comments.filter((text) => text !== comment.value && fits(text)).slice(0, SUGGESTIONS);
}

function drawSuggestions() {
  $("#suggestions").replaceChildren(...suggestions().map((text, index) => {
    const className = index === suggested ? "chosen" : "";
    return element("button", { className, tabIndex: -1, dir: "auto", onclick: () => reuse(text) }, text);
  }));
  $("#suggestions .chosen")?.scrollIntoView({ block: "nearest" });
}

function reuse(text) {
  [comment.value, changed, suggested] = [text, true, -1];
  document.activeElement.blur();
  drawSuggestions();
}

const look = (move, at = here()) => send("open", { queue, move, ...at });

const announce = ({ message, action }) => notify(action ? `${message} Z undoes it.` : message);

function remember(at) {
  if (at.student && at.student !== trail.at(-1)?.student) trail.push(at);
}

function go(move) {
  if (changed) return notify("This mark is not saved. Press Enter to save it, or Esc to drop it.", "error");
  return exclusively("Could not move on.", async () => {
    const from = here(), back = move === "previous" && trail.length > 0;
    show(await (back ? look("stay", trail.at(-1)) : look(move)));
    if (back) trail.pop();
    else if (move !== "previous") remember(from);
    notify("");
  });
}

const refresh = () => exclusively("Could not load the answer.", async () => {
  const next = await look("stay");
  if (changed && next.card?.version !== card.version) {
    notify(`The answer or its mark has just changed. ${await showConflict()}`, "conflict");
  } else show(next, changed);
});

/** Shows what the gradebook holds now, beside the marker's draft. Returns what to do next. */
async function showConflict() {
  const next = await look("stay"), before = card;
  if (next.card?.student !== before.student) return "Try again in a moment, or press Esc and then U.";
  show(next, changed);
  if (card.given === before.given) return "Press Enter to save yours all the same, or Esc to drop it.";
  // The comment may still be of use, but a score must not pass to an answer that nobody has read.
  [ticked, score.value] = [null, ""];
  changed = comment.value !== card.mark.comment;
  draw();
  return "Read it again, and mark it anew.";
}

function save(restore = false) {
  if (!card) return $("#done a") ? $("#done a").click() : go("unmarked");
  return exclusively("Not saved.", async () => {
    const mark = { items: ticked, score: score.value, extra: extra.value, comment: comment.value };
    const seen = { version: card.version, rubric: card.rubric?.version, twins: together.checked ? card.group : null };
    let saved;
    try {
      saved = await send("save", { queue, ...here(), ...mark, ...seen, restore });
    } catch (refusal) {
      if (refusal.conflict) refusal.message += ` ${await showConflict()}`;
      throw refusal;
    }
    if (saved.action) actions.push(saved.action);
    remember(here());
    card = null;
    show(saved.view);
    announce(saved);
  });
}

const undo = () => exclusively("Not undone.", async () => {
  if (!actions.length) return notify("Nothing to undo in this tab. The log has every earlier change.");
  let undone;
  try {
    undone = await send("undo", { action: actions.at(-1) });
  } catch (refusal) {
    if (refusal.conflict) actions.pop();
    throw refusal;
  }
  actions.pop();
  show(await look("stay", undone.at ?? here()), changed && !undone.at);
  if (trail.at(-1)?.student === card?.student) trail.pop();
  notify(undone.message);
});

async function changeRubric(adding) {
  if (!card?.rubric || busy) return;
  const saved = await editRubric(card.cell, card.rubric, adding);
  if (!saved) return; // a needless request would swallow the next key
  if (saved.action) actions.push(saved.action);
  await refresh();
  if (saved.message) announce(saved);
}

function edit(field) {
  field.focus();
  if (field !== comment) field.select();
}

function drop() {
  if (busy) return;
  takeDraft();
  if (card) draw();
  notify("");
}

function switchNames() {
  toggleNames();
  refresh();
}

const KEYS = {
  enter: () => save(),
  escape: drop,
  arrowright: () => go("next"),
  arrowleft: () => go("previous"),
  u: () => go("unmarked"),
  z: undo,
  n: switchNames,
  "?": () => $("#keys-dialog").showModal(),
};
const CARD_KEYS = {
  f: () => card.rubric && choose([FULL_MARKS]),
  0: () => card.rubric && choose([]),
  c: () => edit(comment),
  s: () => edit(score),
  x: () => edit(extra),
  t: () => together.click(),
  e: () => changeRubric(false),
  a: () => changeRubric(true),
  v: () => document.body.classList.toggle("as-typed"),
  r: () => card.lost && save(true),
  o: () => $("#answer .student").click(),
  arrowdown: () => $("#answer").scrollBy(0, 120),
  arrowup: () => $("#answer").scrollBy(0, -120),
};

function commandFor(event) {
  const key = keyOf(event);
  const item = card?.rubric?.items[Number(key) - 1];
  if (item) return () => choose(toggled(card.rubric, ticked, item.id));
  return KEYS[key] ?? (card && CARD_KEYS[key]);
}

function whileTyping(event) {
  const offered = event.target === comment ? suggestions() : [];
  const inLastLine = !comment.value.slice(comment.selectionEnd).includes("\n");
  if (event.key === "Escape") event.target.blur();
  else if (event.key === "Enter" && !event.shiftKey) {
    if (offered[suggested]) reuse(offered[suggested]);
    if (!event.repeat) save();
  } else if (event.key === "Tab" && offered[suggested]) reuse(offered[suggested]);
  else if (event.key === "ArrowDown" && offered.length && inLastLine) suggested = Math.min(suggested + 1, offered.length - 1);
  else if (event.key === "ArrowUp" && suggested >= 0) suggested -= 1;
  else return;
  event.preventDefault();
  if (card) drawSuggestions();
}

function onKey(event) {
  if ($("dialog[open]") || event.isComposing || event.altKey) return;
  if (busy && !event.ctrlKey && !event.metaKey) {
    early ||= event.key.length === 1 && !event.repeat;
    return event.preventDefault();
  }
  if (isTyping(event)) return whileTyping(event);
  if ((event.ctrlKey || event.metaKey) && event.key !== "z") return;
  if (event.key === "Enter" && event.target.matches(":is(a, button, summary):focus-visible")) return;
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) command();
}

async function heartbeat() {
  if (busy || !view || Date.now() - lastActive > ABSENT) return; // a forgotten tab gives up its answer
  try {
    drawProgress(await send("hold", { queue, ...here() }));
  } catch (refusal) {
    if (!$("#notice").matches(".error, .conflict")) notify(refusal.message, "error");
  }
}

await signIn();
document.addEventListener("keydown", onKey);
// A button that kept the focus after a click would take the next Enter for itself.
document.addEventListener("click", (event) => event.detail && event.target.closest("a, button, summary")?.blur());
for (const button of document.querySelectorAll("[data-press]")) {
  button.onclick = () => (KEYS[button.dataset.press] ?? CARD_KEYS[button.dataset.press])();
}
$("#answer").onclick = (event) => event.target.closest(".restore") && save(true);
$("#names").onclick = switchNames;
$("#fields").oninput = (event) => {
  if (event.target === together) return;
  if (event.target === score) ticked = null;
  [changed, suggested] = [true, -1];
  draw();
};
window.addEventListener("beforeunload", (event) => changed && event.preventDefault());
window.addEventListener("pagehide", () => {
  sessionStorage[memory] = JSON.stringify(actions);
  send("leave", {}, { keepalive: true }).catch(() => {});
});
setInterval(heartbeat, HEARTBEAT);

const [student, cell] = location.hash.slice(1).split("/").map(decodeURIComponent);
await exclusively("Could not load the answers.", async () => {
  show(await (cell ? look("stay", { student, cell }) : look("unmarked")));
});
