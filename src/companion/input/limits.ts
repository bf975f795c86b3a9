/** The most that one call takes. */
export const CALL_LIMITS = {
  /** Characters of a message or of inline code. */
  message: 500_000,
  /** Files. */
  files: 200,
  /** Bytes of all files together. */
  bytes: 8 * 1024 * 1024,
  /** Lines of all files together. */
  lines: 200_000,
  /** Characters of attached text in one request to a model. */
  request: 600_000,
} as const;
