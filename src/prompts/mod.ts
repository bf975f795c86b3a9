/**
 * Turns the body of a command or skill into the text that the model gets.
 *
 * The body is cut into prose and embedded shell before anything is filled in, and each piece is filled once. So
 * nothing typed, and nothing that a command prints, is ever read as a template.
 *
 * @module
 */
export { expandSkill } from "./expand.ts";
