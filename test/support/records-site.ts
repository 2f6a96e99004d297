const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();

/** An app that changes its records on a GET, in every way that it can be led to. */
export const RECORDS_SITE = {
  "/": `<h1>Records</h1><link rel=prefetch href="/records/1/delete">
    <script type=speculationrules>{"prefetch":[{"urls":["/records/2/delete"]}],"prerender":[{"urls":["/records/3/delete"]}]}</script>
    <p><a id=plain href="/change?id=1">Delete</a> <a id=icon href="/change?id=1&b"><i class="fa-solid fa-lg fa-trash">&nbsp;&nbsp;</i></a>
    <a id=asks href="/change?id=1&c" onclick="return confirm('Really?')">Tidy</a>
    <a id=query href="/records?action=delete">First</a> <a id=hop href="/hop">Second</a>
    <button id=script onclick="fetch(this.dataset.to).then(() => this.after('Gone'))" data-to="/records/4/remove">Third</button>
    <button id=called onclick="fetch('/hop').then(() => this.after('Gone'))">Fourth</button>
    <button id=popup onclick="window.open('/hop')">Fifth</button> <a href="/change?bye">Sign out</a>
    <form action="/change"><input id=field name=id aria-label=Number><button>Entfernen</button></form>
    <a id=folder href="/deleted">Deleted items</a> <a href="/articles/how-to-remove-stains">How to remove stains</a>`,
  "/hop": redirectTo("/records/5/delete"),
  "/old": redirectTo("/deleted"),
  "/deleted": "<h1>Deleted items</h1>",
  "/articles/how-to-remove-stains": "<h1>Stains</h1>",
  "*": "<h1>Gone</h1>",
};

/** The requests that would have changed something. */
export const changesIn = ({ requests }) => requests.filter((line) => /^\w+ \/(change|records)/.test(line));
