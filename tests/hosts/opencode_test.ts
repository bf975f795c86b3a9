import { testBadInput } from "./bad_input.ts";
import { testSample } from "./sample.ts";

testSample("opencode");
testBadInput("opencode");
