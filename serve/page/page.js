// Text from the user or the model enters the page as text nodes and values only, never as markup.
const $ = (selector) => document.querySelector(selector);
const LOW_CONFIDENCE = 0.8;

let slots = {};
let key = "";
let chat = newChat();

function newChat() {
  return { messages: [], changes: new Map(), state: new Map(), confidence: new Map() };
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function call(path, body) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  $("#unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Error(key ? "That key is wrong." : "This server needs its API key.");
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const { field, message } = answer.error ?? { message: `The server answered ${response.status}.` };
  throw new Error(field ? `${field}: ${message}` : message);
}

// Runs one action at a time, and shows why it failed if it does.
async function attempt(action) {
  $("#send").disabled = $("#restart").disabled = true;
  $("#error").hidden = true;
  try {
    await action();
  } catch (error) {
    Object.assign($("#error"), { hidden: false, textContent: error.message });
  }
  $("#send").disabled = $("#restart").disabled = false;
}

async function loadModel() {
  const about = await call("v1/model");
  slots = about.schema.slots;
  $("#model").textContent = `${about.model} · ${about.tracker} on ${about.encoder}`;
  drawState();
}

async function track() {
  const said = ["assistant", "user"].map((role) => ({ role, content: $(`#${role}`).value }));
  const messages = [...chat.messages, ...said.filter(({ content }, index) => content || index || chat.messages.length)];
  const request = { messages, state: Object.fromEntries(chat.state) };
  const answer = await call("v1/track", request);
  $("#exchange pre").textContent = [request, answer].map((body) => JSON.stringify(body, null, 2)).join("\n\n");
  $("#exchange").hidden = false;
  chat.messages = messages;
  chat.changes.set(messages.length - 1, answer.changes);
  chat.state = new Map(Object.entries(answer.state));
  for (const { slot, confidence } of answer.changes) chat.confidence.set(slot, confidence);
  $("#compose").reset();
  $("#assistant").focus();
  drawMessages();
  drawState();
}

function percent(confidence) {
  const className = confidence < LOW_CONFIDENCE ? "confidence low" : "confidence";
  return element("span", { className, title: "Confidence" }, `${Math.round(confidence * 100)}%`);
}

// Offsets count code points, where JavaScript's own count UTF-16 units. Spans may overlap.
function highlight(text, changes) {
  const characters = Array.from(text);
  const edges = changes.flatMap(({ evidence }) => [evidence.start, evidence.end]);
  const cuts = [...new Set([0, ...edges, characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const words = characters.slice(start, end).join("");
    const named = changes.filter(({ evidence }) => evidence.start <= start && end <= evidence.end);
    return named.length ? element("mark", { title: named.map(({ slot }) => slot).join(", ") }, words) : words;
  });
}

function changeChip({ slot, value, previous, confidence }) {
  const before = previous === null ? [] : [element("s", {}, previous), " "];
  return element("li", {}, `${slot} `, ...before, element("b", {}, value ?? "cleared"), " ", percent(confidence));
}

function drawMessages() {
  const changes = [...chat.changes.values()].flat();
  const items = chat.messages.map(({ role, content }, index) => {
    const stated = changes.filter(({ evidence }) => evidence?.message === index);
    const words = element("p", { className: "words", dir: "auto" }, ...highlight(content, stated));
    const item = element("li", { className: `message ${role}`, hidden: !content }, words);
    const chips = chat.changes.get(index)?.map(changeChip);
    if (chips) item.append(element("ul", { className: "changes" }, ...(chips.length ? chips : [element("li", {}, "no change")])));
    return item;
  });
  $("#messages").replaceChildren(...items);
  $("#messages").scrollTop = $("#messages").scrollHeight;
}

function slotRow(slot) {
  const fresh = chat.changes.get(chat.messages.length - 1)?.some((change) => change.slot === slot);
  const input = element("input", { id: `slot-${slot}`, value: chat.state.get(slot) ?? "", dir: "auto", placeholder: "–" });
  const label = element("label", { htmlFor: input.id, title: slots[slot].description }, slot);
  const note = element("span", { className: "confidence" });
  if (chat.state.has(slot)) note.append(chat.confidence.has(slot) ? percent(chat.confidence.get(slot)) : "edited");
  input.addEventListener("input", () => {
    chat.state.set(slot, input.value);
    chat.confidence.delete(slot);
    note.replaceChildren("edited");
  });
  return element("div", { className: fresh ? "slot fresh" : "slot" }, label, input, note);
}

function drawState() {
  const names = Object.keys(slots);
  const unset = names.filter((slot) => !chat.state.has(slot));
  $("#state").replaceChildren(...names.filter((slot) => chat.state.has(slot)).map(slotRow));
  $("#unset summary").textContent = `${unset.length} of ${names.length} slots unset`;
  $("#unset div").replaceChildren(...unset.map(slotRow));
  $("#unset").open = !chat.messages.length;
}

$("#compose").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(track);
});
$("#assistant").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || $("#user").value) return;
  event.preventDefault();
  $("#user").focus();
});
$("#unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  key = $("#key").value.trim();
  attempt(loadModel);
});
$("#restart").addEventListener("click", () => {
  chat = newChat();
  $("#exchange").hidden = $("#error").hidden = true;
  drawMessages();
  drawState();
  $("#user").focus();
});
attempt(loadModel);
