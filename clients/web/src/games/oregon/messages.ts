import type { Effect, GameInfo, MatchView } from "turnfold-client";
import {
  OregonComponentsSchema,
  OregonEffectSchema,
  OregonViewSchema,
} from "turnfold-client/v1/oregon_pb";
import { unpacked } from "../../board/unpacked";

export const componentsOf = (game: GameInfo) => unpacked(game.components, OregonComponentsSchema);
export const stateOf = (view: Pick<MatchView, "state">) => unpacked(view.state, OregonViewSchema);
export const kindOf = (effect: Effect) => unpacked(effect.detail, OregonEffectSchema).kind;
