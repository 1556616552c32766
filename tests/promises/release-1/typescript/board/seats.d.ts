import type { MatchView } from "turnfold-client";
export declare function seatColour(game: string, seat: number): string;
export declare function SeatShape({ seat, transform }: {
    seat: number;
    transform?: string;
}): import("preact").JSX.Element;
export declare function SeatBadge({ game, seat }: {
    game: string;
    seat: number;
}): import("preact").JSX.Element;
export declare function seatName(view: MatchView, seat: number): string;
export declare function Name({ view, seat }: {
    view: MatchView;
    seat: number;
}): import("preact").JSX.Element;
