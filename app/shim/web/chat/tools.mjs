// How a call of one of our four tools looks in the chat.
import { fill, Fragment, h, ui, useState } from '../dsh.mjs'
import { manifest } from '../server.mjs'
import { useWords } from '../words.mjs'

/** @typedef {{ icon: unknown, subject(args: any, output: string): unknown, body?(args: any): React.ReactNode, startsOpen?: boolean }} View */

/** @param {any} args @returns {{ title: unknown, summary: unknown }[]} */
const summariesIn = args => Object.values(args).filter(key => key?.summary)

/** @type {Record<string, View>} */
const VIEWS = {
  // A page begins with its turn and source, as in `[T3 read src/app.py; …]`.
  shake_read: { icon: ui.IconBrowseOutlineRegular, subject: (args, output) => /^\[(T\d+ [^;\n]*);/.exec(output)?.[1] ?? args.ref, startsOpen: true },
  context_search: { icon: ui.IconSearchOutlineRegular, subject: args => args.query, startsOpen: true },
  context_map: { icon: ui.IconArchiveOutlineRegular, subject: () => '' },
  compress: {
    icon: ui.IconArchiveOutlineRegular,
    subject: args => summariesIn(args).map(({ title }) => title).join(' · '),
    body: args => summariesIn(args).length > 0 && h('div', { className: 'dsh-ebb-reply' },
      summariesIn(args).map(({ title, summary }, key) => h(Fragment, { key }, h('h4', null, `${title}`), `${summary}`))),
  },
}

/** A model may send anything, and a call that is still arriving has no arguments yet. @param {string} [logged] */
function argumentsIn(logged = '') {
  try {
    return Object(JSON.parse(logged))
  } catch {
    return {}
  }
}

/** @param {{ toolName: keyof typeof manifest.chat, phase: string, block: any }} props */
function ToolCall({ toolName, phase, block }) {
  const say = useWords(manifest.chat)
  const { icon, subject, body, startsOpen = false } = VIEWS[toolName]
  const [open, setOpen] = useState(startsOpen)
  const args = argumentsIn((block.call ?? block).argsRaw)
  const output = (block.content ?? []).map((/** @type {{ text?: string }} */ { text }) => text ?? '').join('\n')
  const about = block.isError ? say('failed') : `${subject(args, output) ?? ''}`
  return h(ui.DisclosureRow, {
    icon: h(/** @type {any} */ (icon), { size: 14 }),
    title: say(toolName),
    collapsedContent: h('span', { className: 'dsh-ebb-subject' }, about),
    keepContentWhenOpen: true,
    running: phase !== 'result',
    open: open && output !== '',
    expandable: output !== '',
    expandOnRowClick: true,
    onToggle: () => setOpen(!open),
  }, (!block.isError && body?.(args)) || h('pre', { className: 'dsh-ebb-output', tabIndex: 0 }, output))
}

/** @param {any} ctx */
export function mountTools(ctx) {
  for (const key of Object.keys(VIEWS)) fill(ctx, 'tool.call.toolview', { key }, ToolCall)
}
