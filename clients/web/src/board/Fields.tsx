/** Lays out JSON-like values for people to read: named fields, lists and tables. */

import type { MatchView } from "turnfold-client";
import { capitalised, spaced } from "../words";
import { seatName } from "./seatName";

const NAMES_A_SEAT = /^(turn|seat|viewer|to_move|dealer|leader)$/;
/** These may have an item for each seat only by chance. */
const NEVER_BY_SEAT = /dice|roll|trick$|board|grid|row|pile|^hand$|discard|played/;

export function Value({ value, view }: { value: unknown; view?: MatchView }) {
  if (Array.isArray(value) && value.length > 0) {
    const isTable = value.every((row) => Array.isArray(row) && row.length === value[0].length);
    return (
      <div class={isTable ? "items rows" : "items"}>
        {value.map((item, place) => (
          <Value key={place} value={item} view={view} />
        ))}
      </div>
    );
  }
  if (value === null || typeof value !== "object" || Object.keys(value).length === 0) {
    const text = typeof value === "boolean" ? (value ? "yes" : "no") : value;
    return <span>{typeof text === "object" || text === "" ? "–" : String(text)}</span>;
  }
  const fields = Object.entries(value)
    .filter(([name]) => !name.startsWith("_"))
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  return (
    <dl class="fields">
      {fields.map(([name, item]) => (
        <div key={name}>
          <dt>{capitalised(spaced(name))}</dt>
          <dd>{view ? <Field {...{ name, item, view }} /> : <Value value={item} />}</dd>
        </div>
      ))}
    </dl>
  );
}

function Field({ name, item, view }: { name: string; item: unknown; view: MatchView }) {
  if (NAMES_A_SEAT.test(name) && typeof item === "number") {
    return <Value value={view.seats[item] ? seatName(view, item) : null} />;
  }
  if (!Array.isArray(item) || item.length !== view.seats.length || NEVER_BY_SEAT.test(name)) {
    return <Value value={item} view={view} />;
  }
  return (
    <dl class="fields">
      {item.map((own, seat) => (
        <div key={seat}>
          <dt>{seatName(view, seat)}</dt>
          <dd>
            <Value value={own} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
