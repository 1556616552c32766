import type { Effect, GameInfo, MatchView } from "turnfold-client";
import {
  CinqueTerreComponentsSchema,
  CinqueTerreEffectSchema,
  CinqueTerreViewSchema,
} from "turnfold-client/v1/cinque_terre_pb";
import { unpacked } from "../../board/unpacked";

export const componentsOf = (game: GameInfo) =>
  unpacked(game.components, CinqueTerreComponentsSchema);
export const stateOf = (view: Pick<MatchView, "state">) =>
  unpacked(view.state, CinqueTerreViewSchema);
export const kindOf = (effect: Effect) => unpacked(effect.detail, CinqueTerreEffectSchema).kind;
