import type { Effect, GameInfo, MatchView } from "turnfold-client";
import {
  OverlandRouteComponentsSchema,
  OverlandRouteEffectSchema,
  OverlandRouteViewSchema,
} from "turnfold-client/v1/overland_route_pb";
import { unpacked } from "../../board/unpacked";

export const componentsOf = (game: GameInfo) =>
  unpacked(game.components, OverlandRouteComponentsSchema);
export const stateOf = (view: Pick<MatchView, "state">) =>
  unpacked(view.state, OverlandRouteViewSchema);
export const kindOf = (effect: Effect) => unpacked(effect.detail, OverlandRouteEffectSchema).kind;
