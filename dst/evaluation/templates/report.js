const PAGE = 50;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const { words, slot, kind, doubted, count } = form.elements;
const dialogues = [...document.querySelectorAll("details")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
  mistakes: [...element.querySelectorAll(".mistake")].map((mistake) => mistake.dataset),
}));
let limit = PAGE;

function wanted(mistake) {
  return (
    (!slot.value || mistake.slot === slot.value) &&
    (!kind.value || mistake.kind === kind.value) &&
    (!doubted.checked || "doubted" in mistake)
  );
}

function show(newLimit) {
  const query = words.value.trim().toLowerCase();
  let matches = 0;
  limit = newLimit;
  for (const { element, text, mistakes } of dialogues) {
    element.hidden = !(text.includes(query) && mistakes.some(wanted)) || ++matches > limit;
  }
  count.value = `${matches} of ${dialogues.length} dialogues`;
  more.hidden = matches <= limit;
}

form.addEventListener("input", () => show(PAGE));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => show(limit + PAGE));
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href="#wrong"]')?.dataset;
  if (!link) return;
  form.reset();
  slot.value = link.slot ?? "";
  words.value = link.dialogue ?? "";
  show(link.dialogue ? Infinity : PAGE);
  const target = dialogues.find(({ element }) => element.dataset.id === link.dialogue)?.element;
  if (target) {
    event.preventDefault();
    target.open = true;
    target.querySelectorAll("li")[link.turn].scrollIntoView({ block: "center" });
  }
});
show(PAGE);
