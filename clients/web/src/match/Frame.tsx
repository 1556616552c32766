/** The page round a match: its heading and its menu. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { MatchStatus } from "turnfold-client";
import { Button } from "../Button";
import { GlyphButton } from "../Glyph";
import { Dialog, Page } from "../Page";
import { Account } from "../player/Account";
import { COMPACT, useMedia } from "../screen";
import { Rules } from "../teaching/Rules";
import { spaced } from "../words";
import type { Match } from "./match";
import { OfferDialog } from "./Offers";
import { Resign } from "./Resign";
import { SeatToken } from "./SeatToken";
import { ShareLink } from "./ShareLink";
import { SignalDialog } from "./Signals";

export function Frame(props: {
  match: Match;
  status?: ComponentChildren;
  children: ComponentChildren;
}) {
  const { match, status, children } = props;
  const { view, game } = match;
  const heading = view.componentSet ? `${game.title}: ${spaced(view.componentSet)}` : game.title;
  const [opened, open] = useState("");
  const isCompact = useMedia(COMPACT);
  const close = () => open("");
  const mine = view.mySeat === undefined ? undefined : view.seats[view.mySeat];
  const mayResign = view.status === MatchStatus.PLAYING && mine && !mine.forfeited;
  const mayOffer = mayResign && !mine.left && view.offers.length > 0;
  const hasCompany =
    view.status === MatchStatus.PLAYING &&
    view.seats.some((seat, place) => place !== view.mySeat && (!seat.ai || seat.left));
  const mayReturn = !mine && view.seats.some((seat) => !seat.open && (!seat.ai || seat.left));

  const items = [
    "Rules",
    view.state && "Share",
    hasCompany && "Say",
    mayOffer && "Offer",
    mayResign && "Resign",
    mayReturn && "Lost seat?",
    "You",
  ];
  const buttons = items.map(
    (name) =>
      name && (
        <Button key={name} kind={isCompact ? undefined : "quiet"} onClick={() => open(name)}>
          {name}
        </Button>
      ),
  );
  const menu = isCompact ? (
    <GlyphButton name="menu" label="Menu" onClick={() => open("Menu")} />
  ) : (
    buttons
  );

  return (
    <Page heading={heading} turns={Math.min(view.legalMoves.length, 1)} status={status} menu={menu}>
      {children}
      {opened === "Menu" && (
        <Dialog title={heading} onClose={close}>
          {buttons}
        </Dialog>
      )}
      {opened === "Rules" && <Rules game={game} view={view} onClose={close} />}
      {opened === "You" && <Account onClose={close} />}
      {opened === "Share" && (
        <Dialog title="Share this match" onClose={close}>
          <ShareLink match={match} label="Anybody with this link can watch" />
        </Dialog>
      )}
      {opened === "Lost seat?" && mayReturn && (
        <Dialog title="Return to your seat" onClose={close}>
          <SeatToken matchId={view.matchId} save={match.save} />
        </Dialog>
      )}
      {opened === "Say" && hasCompany && <SignalDialog match={match} onClose={close} />}
      {opened === "Offer" && mayOffer && <OfferDialog match={match} onClose={close} />}
      {opened === "Resign" && mayResign && <Resign match={match} onClose={close} />}
    </Page>
  );
}
