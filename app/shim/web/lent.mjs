/** What DSH hands to `client.js`, which fills this in before it imports any other module. */
export const lent = /** @type {{ borrow(name: string): any, ctx: any }} */ ({})
