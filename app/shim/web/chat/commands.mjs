// The replies to `/shake` and `/context-status`.
import { fill, h, NAME, Store, ui, useState, useStore } from '../dsh.mjs'
import { manifest } from '../server.mjs'

/** @typedef {{ kind: string, text?: string }} Outcome */

/** @param {{ outcome?: Outcome }} props */
const Reply = ({ outcome }) =>
  h('div', { className: 'dsh-ebb-reply', 'data-error': outcome?.kind === 'error' || undefined }, outcome?.text)

/** DSH's own view cuts a reply to one line until it is clicked. @param {{ node: any }} props */
function Command({ node }) {
  const [open, setOpen] = useState(true)
  const { outcome } = node
  return h(ui.DisclosureRow, {
    icon: h(ui.IconApiOutlineRegular, { size: 14 }),
    title: `/${node.name} ${node.args?.trim() ?? ''}`,
    running: !outcome,
    open: open && Boolean(outcome?.text),
    expandable: Boolean(outcome?.text),
    expandOnRowClick: true,
    onToggle: () => setOpen(!open),
  }, h(Reply, { outcome }))
}

/** @param {any} ctx */
export function mountCommands(ctx) {
  const latest = new Store(/** @type {{ session?: string, outcome?: Outcome }} */ ({}))
  ctx.on('command/executed', (/** @type {string} */ session, /** @type {string} */ name, /** @type {Outcome} */ outcome) =>
    latest.update({ session, outcome: manifest.commands.some(ours => ours.name === name) ? outcome : undefined }))

  /** DSH shows no chat before the first message, so until then a reply stands above the composer. @param {any} props */
  function EarlyReply({ sessionId, session: { blank } }) {
    const { session, outcome } = useStore(latest)
    return blank && session === sessionId && outcome ? h('div', { className: 'dsh-ebb-early', role: 'status' }, h(Reply, { outcome })) : null
  }

  for (const { name } of manifest.commands) fill(ctx, 'conversation.chat.commandview', { key: name }, Command)
  fill(ctx, 'conversation.input.dock', { id: NAME }, EarlyReply)
}
