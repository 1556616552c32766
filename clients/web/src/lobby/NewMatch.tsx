import { useState } from "preact/hooks";
import { type GameInfo, OfferKind } from "turnfold-client";
import { isRejected, reasonOf } from "../advice";
import { SeatBadge } from "../board/seats";
import { GlyphButton } from "../Glyph";
import { Problem } from "../Page";
import { NameField } from "../player/NameField";
import { checkSignIn } from "../player/session";
import { recall, remember } from "../saved";
import { useAction } from "../useAction";
import { capitalised, listed, range, spaced } from "../words";
import { startMatch } from "./starting";

const PLAYERS = {
  me: "You",
  open: "A friend, by link",
  anybody: "Anybody, from the lobby",
  easy: "Easy AI",
  medium: "Medium AI",
  hard: "Hard AI",
};
const LADDER = Object.fromEntries(range(10).map((n) => [`level-${n + 1}`, `Level ${n + 1} AI`]));
const PEOPLE = ["open", "anybody"];
/** Each key has the seconds of a turn, of a bank and of an increment. */
const TURNS = {
  "30 0 0": "30 seconds",
  "60 0 0": "1 minute",
  "300 0 0": "5 minutes",
  "86400 0 0": "1 day",
};
const BANKS = {
  "0 180 2": "3 minutes + 2 s a turn",
  "0 600 5": "10 minutes + 5 s a turn",
  "0 1800 20": "30 minutes + 20 s a turn",
  "0 259200 86400": "3 days + 1 day a turn",
};

export function NewMatch({ game }: { game: GameInfo }) {
  const [seats, setSeats] = useState<string[]>(
    range(game.minPlayers).map((n) => (n ? "medium" : "me")),
  );
  const [options, setOptions] = useState<Record<string, string>>({});
  const [limits, setLimits] = useState("");
  const [needsKey, setNeedsKey] = useState(false);
  const action = useAction();

  function seat(place: number, player: string) {
    function next(other: string) {
      // A browser holds one seat, so taking another swaps the two.
      if (other === "me" && player === "me") return seats[place] ?? other;
      // A match is either listed or not, so friends and strangers do not mix.
      return PEOPLE.includes(other) && PEOPLE.includes(player) ? player : other;
    }
    setSeats(seats.map((other, n) => (n === place ? player : next(other))));
  }

  const hasOthers = seats.some((player) => PEOPLE.includes(player));

  async function create(form: FormData, signal: AbortSignal) {
    if (form.has("key")) remember("apiKey", String(form.get("key")));
    const [turnS, bankS, incrementS] = limits.split(" ").map(Number);
    // An AI accepts no draw, and with no clock it waits for as long as anybody likes.
    const offers = [hasOthers && OfferKind.DRAW, OfferKind.TAKE_BACK, limits && OfferKind.PAUSE];
    const plan = {
      seats: seats.map((player) => (player === "anybody" ? "open" : player)),
      options,
      componentSet: String(form.get("components") ?? ""),
      private: seats.includes("open") || form.has("private"),
      hints: form.has("hints"),
      clock: limits ? { turnS, bankS, incrementS, handToAi: form.get("late") === "ai" } : undefined,
      offers: form.has("offers") ? offers.filter((kind) => typeof kind === "number") : [],
    };
    await startMatch(game, plan, signal).catch(async (failure) => {
      if (!isRejected(failure)) throw failure;
      await checkSignIn();
      if (reasonOf(failure) === "TOKEN_REQUIRED" && !String(failure).includes("API key")) {
        throw new Error("this server is only for those who have signed in. Play in its own app");
      }
      setNeedsKey(true);
      const cause = recall("apiKey")
        ? "that is not this server's key"
        : "this server needs its API key";
      throw new Error(`${cause}. Ask whoever runs it`);
    });
  }

  return (
    <form
      class="new-match"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        action.run((signal) => create(form, signal));
      }}
    >
      <NameField />
      <fieldset>
        <legend>Players, in order of play</legend>
        {seats.map((player, place) => (
          <div key={place} class="row">
            <SeatBadge game={game.name} seat={place} />
            <select
              aria-label={`Seat ${place + 1}`}
              value={player}
              onChange={(event) => seat(place, event.currentTarget.value)}
            >
              <Choices labels={PLAYERS} />
              <optgroup label="From 1, a beginner, to 10">
                <Choices labels={LADDER} />
              </optgroup>
            </select>
            {seats.length > game.minPlayers && (
              <GlyphButton
                name="cancel"
                label={`Remove seat ${place + 1}`}
                onClick={() => setSeats(seats.filter((_, n) => n !== place))}
              />
            )}
          </div>
        ))}
        {seats.length < game.maxPlayers && (
          <button type="button" class="link" onClick={() => setSeats([...seats, "medium"])}>
            + Add a player
          </button>
        )}
      </fieldset>
      <div class="settings">
        <label class="field">
          Clock
          <select value={limits} onChange={(event) => setLimits(event.currentTarget.value)}>
            <option value="">No limit</option>
            <optgroup label="For each turn">
              <Choices labels={TURNS} />
            </optgroup>
            <optgroup label="For the whole match">
              <Choices labels={BANKS} />
            </optgroup>
          </select>
        </label>
        {limits && (
          <label class="field">
            When time runs out
            <select name="late">
              <Choices labels={{ forfeit: "The player forfeits", ai: "The AI takes over" }} />
            </select>
          </label>
        )}
        {game.componentSets.length > 1 && (
          <label class="field">
            Components
            <select name="components">
              {game.componentSets.map((name) => (
                <option key={name} value={name}>
                  {name === "built-in" ? "Original" : capitalised(spaced(name))}
                </option>
              ))}
            </select>
          </label>
        )}
        {game.options.map((option) => (
          <label key={option.name} class="field">
            {capitalised(spaced(option.name))}
            <select
              value={options[option.name] ?? option.defaultChoice}
              onChange={(event) =>
                setOptions({ ...options, [option.name]: event.currentTarget.value })
              }
            >
              {option.choices.map((choice) => (
                <option key={choice} value={choice}>
                  {choice}
                </option>
              ))}
            </select>
            <small>{option.description}</small>
          </label>
        ))}
      </div>
      <label class="tick">
        <input type="checkbox" name="hints" defaultChecked /> Allow hints from the AI
      </label>
      <label class="tick">
        <input type="checkbox" name="offers" defaultChecked /> Allow{" "}
        {listed(
          [hasOthers && "draws", "take-backs", limits && "pauses"].filter(
            (one): one is string => !!one,
          ),
        )}
      </label>
      {hasOthers ? (
        <small>
          {seats.includes("open")
            ? "Only those with your link can join or watch."
            : "The match is listed for anybody to join or watch."}
        </small>
      ) : (
        <label class="tick">
          <input type="checkbox" name="private" /> Private: only those with the link may watch
        </label>
      )}
      {needsKey && (
        <label class="field">
          API key
          <input type="password" name="key" autocomplete="off" required />
        </label>
      )}
      <Problem text={action.problem} />
      <button type="submit" autofocus class="button primary large" disabled={action.isBusy}>
        {hasOthers ? "Create and invite" : seats.includes("me") ? "Start" : "Watch"}
      </button>
    </form>
  );
}

function Choices({ labels }: { labels: Record<string, string> }) {
  return Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}
