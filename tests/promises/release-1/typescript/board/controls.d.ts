import type { ComponentChildren } from "preact";
import type { MatchView } from "turnfold-client";
import type { BoardProps } from "./table";
interface TargetProps {
    label: string;
    onPick?: (() => void) | false;
    isChosen?: boolean;
    isHinted?: boolean;
    class?: string;
    children?: ComponentChildren;
}
export declare function Piece(props: TargetProps & {
    onPoint?: (isPointed: boolean) => void;
}): import("preact").JSX.Element;
export declare function Spot(props: TargetProps & {
    onPick(): void;
    transform: string;
}): import("preact").JSX.Element;
export declare function playing({ view, hinted, play }: BoardProps, move: string): {
    onPick: false | (() => void);
    isHinted: boolean;
};
export declare function MoveButton(props: {
    board: BoardProps;
    move: string;
    label: string;
}): import("preact").JSX.Element | null;
export declare function useChoice<T>(view: MatchView): [T | undefined, (choice?: T) => void];
export declare function useIsNarrow(): boolean;
export declare function Group(props: {
    caption: string;
    class?: string;
    children: ComponentChildren;
}): import("preact").JSX.Element;
export declare function Icon({ children }: {
    children: ComponentChildren;
}): import("preact").JSX.Element;
export {};
