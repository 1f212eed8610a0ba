// A tool whose result follows from its arguments, so that a script gets bulk without a shell.
import { setTimeout as sleep } from 'node:timers/promises'

/**
 * The twin of `filler` in driver.py.
 * @param {number} size
 * @param {number | string} seed
 */
function filler(size, seed) {
  let text = ''
  for (let line = 1; text.length < size; line++) {
    text += `[${seed}:${line}] the tide goes out and leaves its mark on the sand\n`
  }
  return text.slice(0, size)
}

export const emitTool = {
  name: 'emit',
  description: 'Return the given text, or filler of the given size.',
  parameters: { type: 'object', properties: {} },
  output: {
    schema: { type: 'string' },
    render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
  },
  isConcurrencySafe: () => true,
  /**
   * @param {{text?: string, size?: number, seed?: number | string, fail?: boolean, delayMs?: number}} args
   * @param {{signal: AbortSignal}} exec
   */
  async execute({ text, size = 80, seed = 0, fail, delayMs }, { signal }) {
    if (delayMs) await sleep(delayMs, undefined, { signal })
    const result = text ?? filler(size, seed)
    if (fail) throw new Error(result)
    return result
  },
}
