// Sixty criteria for the app in stockroom/, each with its check. Of each shelf's ten, five write and one fails.

const SHELVES = ["Tools", "Paint", "Timber", "Garden", "Lights", "Fixings"];

const click = (name, row) => ({
  do: "click",
  target: `${row ? `row=${row} >> ` : ""}role=button[name="${name}"]`,
  proves: true,
});
const afterReload = (expectation) => [expectation, { do: "reload" }, expectation];
const rows = (equals) => ({ expect: "count", target: "li", equals });
const note = (equals) => ({ expect: "text", target: "#note", equals });
const crate = { expect: "present", target: "row=Crate" };
const addCrate = [{ do: "fill", target: "label=Name", value: "Crate" }, click("Add")];

const ON_A_SHELF = [
  { text: "adds an item, and it is listed", steps: [...addCrate, ...afterReload(crate)] },
  {
    text: "adds an item, and it is still there after a restart",
    keepsData: true,
    steps: [...addCrate, crate, { do: "restart" }, crate],
  },
  {
    text: "restocks an item, and its quantity rises by one",
    steps: [click("Restock", "Medium"), ...afterReload({ expect: "text", target: "row=Medium", contains: "× 6" })],
  },
  { text: "removes an item, and it leaves the list", steps: [click("Remove", "Small"), ...afterReload(rows(2))] },
  {
    text: "adds an item with no name, and is asked for one",
    steps: [click("Add"), { expect: "text", target: "role=alert", equals: "Give it a name." }, rows(3)],
  },
  {
    text: "searches by name, and sees only what matches",
    steps: [{ do: "fill", target: "label=Search", value: "Large", proves: true }, rows(1)],
  },
  {
    text: "ticks In stock, and sees only what is in stock",
    steps: [{ do: "tick", target: "label=In stock", proves: true }, rows(2)],
  },
  {
    text: "sorts the list, and sees it in the order of the names",
    steps: [click("Sort"), { expect: "text", target: "li >> nth=0", contains: "Large" }],
  },
  {
    text: "locates an item, and is told its shelf",
    steps: [click("Locate", "Large"), { expect: "text", target: "#note", contains: "Large box is on" }],
  },
  { text: "counts the stock, and sees the number of pieces", fails: true, steps: [click("Count"), note("17 pieces")] },
];

export const STORIES = SHELVES.flatMap((shelf) =>
  ON_A_SHELF.map(({ text, steps, ...story }) => ({
    ...story,
    text: `On the shelf ${shelf}, a clerk ${text}.`,
    steps: [{ do: "goto", path: `/?shelf=${shelf}` }, ...steps],
  })),
);
