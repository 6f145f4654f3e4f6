"use strict";
document.documentElement.classList.add("scripted");

let pointed = null;
let lit = [];

const numberAt = (node) => node?.closest?.("a[data-cells]") ?? null;
const cellsOf = (number) => number.dataset.cells.split(" ").map((id) => document.getElementById(id));

// Scrolls only the table's own box, since moving the page would move the number from under the pointer.
function reveal(cell) {
  const box = cell.closest(".table");
  if (!box) return;
  const inner = cell.getBoundingClientRect();
  const outer = box.getBoundingClientRect();
  const head = cell.closest("thead") ? 0 : (box.querySelector("thead")?.offsetHeight ?? 0);
  if (inner.top < outer.top + head || inner.bottom > outer.top + box.clientHeight) {
    box.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom - head) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    box.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
  }
}

function light(number) {
  for (const element of lit) element.classList.remove("lit");
  lit = number ? [number, ...cellsOf(number)] : [];
  for (const element of lit) element.classList.add("lit");
  if (number) reveal(lit[1]);
}

// On a narrow screen the table sticks above the texts, where it could hide the number in focus.
function uncover(number) {
  const table = number.closest(".pair").querySelector(".table").getBoundingClientRect();
  const own = number.getBoundingClientRect();
  if (own.top < table.bottom && own.left < table.right && own.right > table.left) {
    window.scrollBy(0, own.top - table.bottom - own.height);
  }
}

function point(node) {
  if (numberAt(node) === pointed) return;
  pointed = numberAt(node);
  light(pointed ?? numberAt(document.activeElement));
}

document.addEventListener("pointerover", (event) => point(event.target));
document.addEventListener("pointerout", (event) => point(event.relatedTarget));
document.addEventListener("focusout", () => light(pointed));
document.addEventListener("focusin", (event) => {
  const number = numberAt(event.target);
  light(number ?? pointed);
  if (number) uncover(number);
});
// A tap or click keeps the cell lit. Enter follows the link, which takes a screen reader to the cell.
document.addEventListener("click", (event) => {
  const number = numberAt(event.target);
  if (!number) return;
  if (event.detail) {
    event.preventDefault();
    number.focus();
  } else {
    cellsOf(number)[0].tabIndex = -1;
  }
});
