import type { ComponentType } from "preact";
import type { Effect, Event, GameInfo, MatchView } from "turnfold-client";
export interface Table {
    blurb: string;
    Cover: ComponentType;
    Board: ComponentType<BoardProps>;
    Holdings?: ComponentType<{
        view: MatchView;
        game: GameInfo;
        seat: number;
    }>;
    colours?: string[];
    task(view: MatchView): string;
    tell(move: string): string;
    isNews(effect: Effect): boolean;
    scoreItems(view: MatchView, events: Event[]): ScoreItem[];
}
export interface BoardProps {
    game: GameInfo;
    view: MatchView;
    recent: Event[];
    hinted: string;
    play(move: string): void;
}
export interface ScoreItem {
    seat: number;
    label: string;
    points: number;
}
