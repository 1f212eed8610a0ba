// What dsh-ebb shows in the chat.
import { addStyles, fill, h, ui, useState } from '../dsh.mjs'
import { manifest } from '../server.mjs'

/** DSH's own view cuts a reply to one line until it is clicked. @param {{ node: any }} props */
function CommandReply({ node }) {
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
  }, h('pre', { className: 'dsh-ebb-reply', 'data-error': outcome?.kind === 'error' || undefined }, outcome?.text))
}

/** @param {any} ctx */
export function mountChat(ctx) {
  addStyles(ctx, import.meta.resolve('./chat.css'))
  for (const { name } of manifest.commands) fill(ctx, 'conversation.chat.commandview', { key: name }, CommandReply)
}
