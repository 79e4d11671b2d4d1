"""The console. Pages read the snapshot through the API's queries, and write by calling the API's routes.

To add a page, add files:

- `pages/SUBJECT.py` with `blueprint = Pages("SUBJECT")` and views that declare `@requires`. An `ENTRY` puts it in the
  navigation. `listed(listing, export=API_PATH)` pages a `Listing` by the URL's `q`, `sort`, `page` and `pageSize`.
- `templates/SUBJECT/*.html`, extending `layout.html`; `dns/zones.html` is a short example. The macros of
  `templates/macros/` are there as `ui`, `tables` and `forms`. A file in `templates/topbar/` is in every top bar.
- `core/locale/zh/SUBJECT.po` for each `_("Text with {name}", name=...)`. Scripts hold no text.
- If it needs them, `static/SUBJECT.css` (joined by itself) and a script (load it in the `scripts` block).

After every event the browser fetches the page again and patches what is inside `[data-live]`, which the `content` block
is. Give rows an `id`. Forms go in `dialogs`, which is left alone while one is open, or under `[data-keep]`.
`static/actions.js` and `static/forms.js` describe the attributes that make buttons and forms call the API.
"""
