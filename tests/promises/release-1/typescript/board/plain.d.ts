import type { Table } from "./table";
export declare const plainTable: Table;
