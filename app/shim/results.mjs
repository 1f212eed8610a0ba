// A tool's value is JSON, for programs. The model reads the engine's rendering of it, and sees its image.
import manifest from './manifest.json' with { type: 'json' }
import { causeOf } from './writer.mjs'

/** @import { Agent, Context, Reply } from './types.js' */

/** @type {Map<string, object[]>} By value, since that is all that DSH gives to `render`. */
const contents = new Map()

/** A value that another plugin has changed is shown as it is. @param {unknown} _ @param {string} value */
export const render = (_, value) => contents.get(value) ?? [{ type: 'text', text: value }]

/** @param {Context} ctx @param {Agent} agent @param {Reply} reply @param {AbortSignal} signal */
export async function valueOf(ctx, agent, { text = '', rendering = text, image }, signal) {
  if (image) await requireShowable(ctx, agent, image, signal)
  contents.set(text, [{ type: 'text', text: rendering }, ...(image ? [image] : [])])
  // DSH renders a value as soon as it has it.
  setImmediate(() => contents.delete(text))
  return text
}

/**
 * An image that the model or the store refuses would fail every later request.
 * @param {Context} ctx @param {Agent} agent @param {{ attachment: object }} image @param {AbortSignal} signal
 */
async function requireShowable(ctx, agent, { attachment }, signal) {
  const { provider, model } = agent.session.requestHeader()?.config ?? agent.options
  const { inputModalities } = await ctx.get('llm').resolveModelInfo(provider, model, signal)
  if (!inputModalities?.includes('image')) throw new Error(manifest.phrases.noImages.en)
  try {
    await ctx.get('attachments').readImage(attachment, signal)
  } catch (error) {
    throw new Error(manifest.phrases.imageGone.en.replace('{cause}', () => causeOf(error)))
  }
}
