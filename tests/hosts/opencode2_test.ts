import { testBadInput } from "./bad_input.ts";
import { testSample } from "./sample.ts";

testSample("opencode2");
testBadInput("opencode2");
