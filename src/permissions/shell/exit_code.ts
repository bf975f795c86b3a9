import { parse, type SyntaxNode } from "unbash";
import { gitArguments, programOf } from "./part.ts";
import { literal } from "./words.ts";

/** Commands whose exit code 1 is an answer: no match, a difference, false. */
const ANSWERS = /^([ef]?grep|rg|find|diff|test|\[|git (diff|grep))$/;

function answers(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  if (node.type === "Statement" || node.type === "Redirected") return answers(node.command);
  if ("commands" in node) return answers(node.commands.at(-1));
  if (node.type !== "Command" || !node.name) return node.type === "TestCommand";
  const words = [node.name, ...node.args].map((word) => literal(word.type === "Word" ? word.value : word.text));
  const program = programOf(words);
  return ANSWERS.test(program === "git" ? `git ${gitArguments(words).operands[0]?.value}` : program);
}

/** Whether Claude Code takes a line's exit code for a failure. It goes by the line's last command. */
export function isFailure(command: string, code: number): boolean {
  return code === 1 ? !answers(parse(command)) : code !== 0;
}
