/** Puts a move together from taps, or a choice of several cards from toggles. */

import { useMemo } from "preact/hooks";
import { useChoice } from "../board/controls";
import type { BoardProps } from "../board/table";
import { capitalised, counted } from "../words";
import { cardsOf, type Kit, positionOf } from "./model";
import { labelOf, pathsOf, tapOn } from "./moves";

export interface Target {
  onPick?: (() => void) | false;
  move?: string;
  isChosen?: boolean;
  isHinted?: boolean;
  isPlayed?: boolean;
}

export interface Taps {
  /** `copy` tells apart the cards of one name while several are being chosen. */
  target(tap: string, copy?: number): Target;
  buttons: { label: string; target: Target }[];
  /** The zone from which several cards are being chosen. */
  pickedFrom?: string;
}

export function useTaps(kit: Kit, { view, hinted, played, play }: BoardProps): Taps {
  const paths = useMemo(() => pathsOf(kit, view), [kit, view.state, String(view.legalMoves)]);
  const [made = [], setMade] = useChoice<string[]>(view);
  const position = positionOf(view.state);
  const { picks } = position._table;

  const zone = kit.zones.find(({ name }) => name === picks?.zone);
  if (picks && zone && picks.most > 1 && paths.length > 0) {
    const moveOf = (tap: string) => `${picks.verb} ${tap.split("\n")[2]}`;
    const size = cardsOf(kit, position, zone, view.mySeat).length;
    const most = Math.min(picks.most, size);
    const move = [...made.map(moveOf), ...(made.length < most ? ["done"] : [])].join("\n");
    const least = Math.min(picks.least, size);
    const isEnough = made.length >= least;
    const label = isEnough
      ? capitalised(`${picks.verb} ${made.length ? counted(made.length, "card") : "nothing"}`)
      : `Choose ${least - made.length} more`;
    const onPick = isEnough && (() => play(move));
    return {
      pickedFrom: zone.name,
      buttons: [{ label, target: { onPick, move, isHinted: hinted === "done" } }],
      target(tap, copy = 0) {
        if (!tap.startsWith(tapOn.card(zone.name, ""))) return {};
        const key = `${tap}\n${copy}`;
        const isChosen = made.includes(key);
        // One too many takes the place of the first.
        const next = isChosen ? made.filter((one) => one !== key) : [...made, key].slice(-most);
        const marks = { isHinted: hinted === moveOf(tap), isPlayed: played === moveOf(tap) };
        return { onPick: () => setMade(next), isChosen, ...marks };
      },
    };
  }

  const following = (start: string[]) =>
    paths.filter(({ taps }) => start.every((tap, index) => taps[index] === tap));

  function target(tap: string): Target {
    const has = (move?: string) => paths.some((one) => one.move === move && one.taps.includes(tap));
    const marks = { isHinted: has(hinted), isPlayed: has(played) };
    // The tap goes on from those made so far, or else takes one back, or else starts afresh.
    const goesOn = following([...made, tap]).length > 0;
    if (!goesOn && made.includes(tap)) {
      return { onPick: () => setMade(made.slice(0, made.indexOf(tap))), isChosen: true, ...marks };
    }
    const start = goesOn ? [...made, tap] : [tap];
    const [first, second] = following(start);
    if (!first) return marks;
    if (second) return { onPick: () => setMade(start), ...marks };
    function onPick() {
      setMade(start.slice(0, -1));
      if (first) play(first.move);
    }
    return { onPick, move: first.move, ...marks };
  }

  const next = new Set(following(made).map(({ taps }) => taps[made.length] ?? ""));
  const buttons = [...next].flatMap((tap) => {
    const label = labelOf(tap);
    return label ? { label, target: target(tap) } : [];
  });
  return { target, buttons };
}
