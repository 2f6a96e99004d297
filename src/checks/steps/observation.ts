/** The result of one look. */
export interface Observation {
  holds: boolean;
  wanted: string;
  seen: string;
}
