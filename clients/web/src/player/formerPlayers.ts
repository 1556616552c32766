/** The players whom links from other devices have displaced here, so that each can come back. */

import { recallObject, remember } from "../saved";
import { type Player, playerOf } from "./guest";

export interface NamedPlayer extends Player {
  name: string;
}

/** The latest first. */
export function formerPlayers(): NamedPlayer[] {
  // Earlier releases kept only one, as the object's own token.
  const { token, players = [{ token }] } = recallObject("formerPlayer");
  return (Array.isArray(players) ? players : []).flatMap((kept) => {
    const player = playerOf(kept?.token);
    return player ? { ...player, name: String(kept.name ?? "") } : [];
  });
}

export function keepFormerPlayer(player: NamedPlayer): void {
  store([player, ...othersThan(player)]);
}

export function forgetFormerPlayer(player: Player): void {
  store(othersThan(player));
}

function othersThan({ id }: Player): NamedPlayer[] {
  return formerPlayers().filter((other) => other.id !== id);
}

function store(players: NamedPlayer[]): void {
  remember("formerPlayer", JSON.stringify({ players }));
}
