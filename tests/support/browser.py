from playwright.sync_api import expect

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE_MS = 30_000


def sign_in(page, username, password):
    page.goto("/login")
    page.locator("#username").fill(username)
    page.locator("#password").fill(password)
    page.keyboard.press("Enter")
    page.wait_for_url("/")
    return page


def visit(page, path):
    """Open a page, and wait until it hears events."""
    page.goto(path)
    expect(page.locator("#connection")).to_have_attribute("data-state", "live")
    return page


def row(page, text):
    return page.locator("tbody tr", has_text=text)


def press(within, label):
    within.get_by_role("button", name=label, exact=True).click()


def submit(page, **fields):
    """Fill in the open dialog and send it. Returns the dialog."""
    dialog = page.locator("dialog[open]")
    for name, value in fields.items():
        field = dialog.locator(f"[name={name}]:enabled")
        if isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(str(value))
    dialog.locator("footer button").last.click()
    return dialog


def toast(page, text):
    return page.locator("#toasts .note", has_text=text)
