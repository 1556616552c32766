/** Compiles only if code written against a release still does. typescript.py lays out its imports. */

import type * as Today from "turnfold-client";
import type * as Controls from "./board/controls";
import type * as Plain from "./board/plain";
import type * as ReleasedControls from "./board/released-controls";
import type * as ReleasedPlain from "./board/released-plain";
import type * as ReleasedSeats from "./board/released-seats";
import type * as ReleasedTable from "./board/released-table";
import type * as Seats from "./board/seats";
import type * as Table from "./board/table";
import type * as Released from "./released/index";

type Assignable<From extends To, To> = From;
type None<Lost extends never> = Lost;

/**
 * The public members, with methods as function types. tsc compares classes with private fields by
 * name, and lets a method narrow its parameters.
 */
type Members<T> = {
  [K in keyof T]: T[K] extends (...parameters: infer P) => infer R ? (...parameters: P) => R : T[K];
};

/** keyof a union gives only what all its members share, so widening would look like a loss. */
type KeysOfAny<T> = T extends unknown ? keyof T : never;

/** A function that drops a parameter or an option stays assignable, but its callers break. */
type LostParameters<Old, New> = {
  [I in keyof Old & `${number}`]: I extends keyof New
    ? Exclude<KeysOfAny<Old[I]>, KeysOfAny<New[I]>>
    : `parameter ${I}`;
}[keyof Old & `${number}`];

type ParametersOf<F> = F extends (...parameters: infer P) => unknown
  ? P
  : F extends new (...parameters: infer P) => unknown
    ? P
    : [];

type Lost<Old, New> = {
  [K in keyof Old]-?: K extends keyof New
    ? LostParameters<ParametersOf<Old[K]>, ParametersOf<New[K]>>
    : K;
}[keyof Old];

type Values<Module> = Members<Omit<Module, "Client">>;
type DocumentedSeats = Pick<typeof ReleasedSeats, "SeatShape" | "seatColour">;

export type TheClientPackage = [
  Assignable<Values<typeof Today>, Values<typeof Released>>,
  None<Lost<typeof Released, typeof Today>>,
  Assignable<ParametersOf<typeof Released.Client>, ParametersOf<typeof Today.Client>>,
  Assignable<Members<Today.Client>, Members<Released.Client>>,
  None<Lost<Released.Client, Today.Client>>,
  Assignable<Released.ClientOptions, Today.ClientOptions>,
  Assignable<Today.Update, Released.Update>,
];

export type WhatABoardUses = [
  Assignable<Members<Omit<ReleasedTable.Table, "Board">>, Members<Omit<Table.Table, "Board">>>,
  Assignable<(props: ReleasedTable.BoardProps) => null, Table.Table["Board"]>,
  None<Lost<ReleasedTable.Table, Table.Table>>,
  Assignable<Members<Table.BoardProps>, Members<ReleasedTable.BoardProps>>,
  Assignable<ReleasedTable.ScoreItem, Table.ScoreItem>,
  Assignable<typeof Controls, typeof ReleasedControls>,
  None<Lost<typeof ReleasedControls, typeof Controls>>,
  Assignable<typeof Plain, typeof ReleasedPlain>,
  Assignable<typeof Seats, DocumentedSeats>,
  None<Lost<DocumentedSeats, typeof Seats>>,
];
