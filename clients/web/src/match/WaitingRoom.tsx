/** A match that has not started, or never did. */

import { useEffect, useState } from "preact/hooks";
import { MatchStatus, type MatchView } from "turnfold-client";
import { Button } from "../Button";
import { SeatBadge } from "../board/seats";
import { Cover } from "../board/tables";
import { startMatch } from "../lobby/starting";
import { Problem } from "../Page";
import { myName, NameField } from "../player/NameField";
import { LOBBY, matchLink } from "../routes";
import { saveMatch } from "../saved";
import { impatientClient } from "../service";
import { useAction } from "../useAction";
import { counted } from "../words";
import { because } from "./announcements";
import { Countdown, clockRule } from "./Clock";
import { Frame } from "./Frame";
import { useAway } from "./live";
import type { Match } from "./match";
import { ShareLink } from "./ShareLink";
import { hasFreeSeat, sit } from "./seating";

const OFFER_AI_AFTER_MS = 10_000;

export function WaitingRoom({ match, notice }: { match: Match; notice: string }) {
  const { view, saved } = match;
  const isOpen = view.status === MatchStatus.OPEN;
  const isAway = useAway(view);
  return (
    <Frame match={match}>
      <main class="paper sheet">
        <Cover game={view.game} />
        <h2 aria-live="polite">{heading(match)}</h2>
        <ul class="guests">
          {view.seats.map((seat, place) => (
            <li key={place} class="row">
              <SeatBadge game={view.game} seat={place} />
              {!seat.open ? (
                <bdi class="name">{seat.name}</bdi>
              ) : (
                <i>{openSeatLabel(match, place)}</i>
              )}
              {place === view.mySeat && <small>you</small>}
              {isAway(place) && <small>not connected</small>}
              {seat.forfeited && <small>forfeits</small>}
              {view.winners.includes(place) && <b>wins</b>}
            </li>
          ))}
        </ul>
        <Problem text={notice} />
        {view.ruling && <p>The reason{because(view.ruling)}</p>}
        {isOpen && (
          <>
            {view.clock && <p>{clockRule(view)}</p>}
            {view.startByMs > 0 && (
              <p>
                Whoever has not taken their seat in{" "}
                <b>
                  <Countdown view={view} untilMs={view.startByMs} />
                </b>{" "}
                forfeits.
              </p>
            )}
            {view.mySeat === undefined && <Joining match={match} />}
          </>
        )}
        {/* It outlasts the match, which it cancels before it starts the next. */}
        {saved.isSought && <AiOffer match={match} />}
        {isOpen && (view.mySeat !== undefined || saved.creatorToken) && <Hosting match={match} />}
        {!isOpen && (
          <div class="row wrap">
            <a class="button primary" href={LOBBY}>
              Go to the lobby
            </a>
            {view.rematchOf && (
              <a class="button" href={matchLink(view.rematchOf)}>
                Back to the last match
              </a>
            )}
          </div>
        )}
      </main>
    </Frame>
  );
}

function openSeatLabel(match: Match, place: number): string {
  const seat = match.view.seats[place];
  if (seat?.forfeited) return seat.name || "Nobody came";
  if (isKeptFor(match, place)) return "Kept for you";
  if (seat?.left) return "Declined, and kept in case they come after all";
  if (!seat?.reserved) return "Open seat";
  return match.view.rematchOf ? "Kept for a player of the last match" : "Reserved for a player";
}

function isKeptFor({ view, player }: Match, place: number): boolean {
  const seat = view.seats[place];
  return Boolean(seat?.open && player && seat.playerId === player.id);
}

function isInvited(match: Match): boolean {
  return match.view.seats.some((_, place) => isKeptFor(match, place));
}

function heading(match: Match): string {
  const { view, saved } = match;
  if (view.status !== MatchStatus.OPEN) {
    if (view.ruling) return "The referee ended this match.";
    if (view.endReason === "no-show") return "Not everybody came in time.";
    return view.rematchOf ? "The rematch was called off." : `This match was ${view.endReason}.`;
  }
  if (isInvited(match) && saved.creatorToken) return "Take your seat to go on.";
  if (isInvited(match)) return view.rematchOf ? "You are offered a rematch." : "You are invited.";
  if (view.mySeat === undefined && hasFreeSeat(view)) return "There is a seat for you.";
  if (saved.isSought) return "Looking for an opponent…";
  return `Waiting for ${counted(view.seats.filter((seat) => seat.open).length, "more player")}…`;
}

function Joining({ match }: { match: Match }) {
  const { view, access, saved } = match;
  const action = useAction();
  if (!hasFreeSeat(view) && !isInvited(match)) return <Problem text={action.problem} />;

  async function join() {
    const { view: joined, saved } = await sit(view.matchId, access, { name: myName() });
    match.save(saved);
    match.follower.show(joined);
  }
  async function decline() {
    // Nobody else could take a seat in a rematch, so declining one calls it off.
    const call = view.rematchOf ? "cancelMatch" : "leaveMatch";
    if (isInvited(match)) await impatientClient[call](view.matchId, access.token);
    saveMatch(view.matchId, { invitation: undefined });
    location.hash = LOBBY;
  }
  const mayDecline = !saved.creatorToken && (isInvited(match) || saved.invitation);
  return (
    <>
      <form
        class="row bottom"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(join);
        }}
      >
        <NameField />
        <button type="submit" class="button primary" disabled={action.isBusy}>
          Take a seat
        </button>
      </form>
      {mayDecline && <Button onClick={() => action.run(decline)}>Decline</Button>}
      <Problem text={action.problem} />
    </>
  );
}

function AiOffer({ match: { view, game, access } }: { match: Match }) {
  const [isDue, setIsDue] = useState(false);
  const action = useAction();
  useEffect(() => {
    const timer = setTimeout(() => setIsDue(true), OFFER_AI_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  const isOpen = view.status === MatchStatus.OPEN;
  async function playTheAi(signal: AbortSignal) {
    const isShared = isOpen && hasOthers(view);
    if (isOpen && !isShared) await impatientClient.cancelMatch(view.matchId, access.token);
    const seats = view.seats.map((_, seat) => (seat ? "medium" : "me"));
    await startMatch(game, { seats }, signal);
    // Leaving comes last, since it ends this page's right to see the table.
    if (isShared) await impatientClient.leaveMatch(view.matchId, access.token);
  }
  return (
    <div class="offer" role="status">
      {isOpen && (
        <p>
          {isDue
            ? "Nobody has come yet. You can wait, or:"
            : "If nobody comes, you can play the AI."}
        </p>
      )}
      <Button kind="primary" disabled={isOpen && !isDue} onClick={() => action.run(playTheAi)}>
        Play the AI instead
      </Button>
      <Problem text={action.problem} />
    </div>
  );
}

function hasOthers({ seats, mySeat }: MatchView): boolean {
  return seats.some(
    ({ open, reserved, ai }, place) => place !== mySeat && (reserved || !(open || ai)),
  );
}

/** For whoever has a seat, or made the match. Only its maker can call it off for others. */
function Hosting({ match }: { match: Match }) {
  const { view, saved, access } = match;
  const [isAsking, setIsAsking] = useState(false);
  const action = useAction();
  const hasCompany = view.seats.some(
    (seat, place) => !seat.open && !seat.ai && place !== view.mySeat,
  );

  async function cancel() {
    const token = saved.creatorToken ?? access.token;
    match.follower.show(await impatientClient.cancelMatch(view.matchId, token));
  }
  async function leave() {
    await impatientClient.leaveMatch(view.matchId, access.token);
    match.save({ seatToken: undefined });
    location.hash = LOBBY;
  }

  const isGuest = view.matchmade ? hasOthers(view) : !saved.creatorToken && !view.rematchOf;
  const label = hasFreeSeat(view) ? "Send this link to invite" : "Anybody with this link can watch";
  return (
    <>
      {!saved.isSought && <ShareLink match={match} label={label} />}
      <Problem text={action.problem} />
      {isGuest ? (
        <Button onClick={() => action.run(leave)}>Leave my seat</Button>
      ) : (
        <Button onClick={() => (hasCompany ? setIsAsking(true) : action.run(cancel))}>
          Cancel the match
        </Button>
      )}
      {isAsking && (
        <Button kind="danger" onClick={() => action.run(cancel)}>
          Yes, cancel it for everybody
        </Button>
      )}
    </>
  );
}
