// What dsh-ebb shows in the chat.
import { addStyles, listen } from '../dsh.mjs'
import { ask } from '../server.mjs'
import { languageOf } from '../words.mjs'
import { mountCommands } from './commands.mjs'
import { mountLines } from './lines.mjs'
import { mountTools } from './tools.mjs'

/** A command does not say which page it came from, so the page in front says which language it shows. @param {any} ctx */
function shareLanguage(ctx) {
  const tell = () => ask('language', { language: languageOf(ctx.locale.getSnapshot()) }).catch(() => {})
  tell()
  ctx.effect(() => ctx.locale.subscribe(tell))
  listen(ctx, 'focus', tell)
}

/** @param {any} ctx */
export function mountChat(ctx) {
  addStyles(ctx, import.meta.resolve('./chat.css'))
  shareLanguage(ctx)
  mountCommands(ctx)
  mountTools(ctx)
  mountLines(ctx)
}
