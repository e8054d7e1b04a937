"""What a user does on any page: buttons, dialogs and menus, and files in and out."""

from playwright.sync_api import expect

DRAG = """([files, kinds]) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    for (const kind of kinds) {
        document.body.dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true }));
    }
}"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def fill(field, text):
    """Replaces what any input holds. In CodeMirror, Playwright's own `fill` may append instead: it selects through the
    DOM, and an editor that redraws before it has heard of that puts its own cursor back."""
    if field.evaluate("(element) => element.isContentEditable"):
        field.press("ControlOrMeta+a")
        if text:
            field.page.keyboard.insert_text(text)
        else:
            field.press("Delete")
    else:
        field.fill(text)


def opened(page, role="dialog", **named):
    """A dialog or menu that is ready for keys. Mantine moves the focus into it on timers, which would take them."""
    popup = page.get_by_role(role, **named)
    expect(popup.and_(page.locator(":focus-within"))).to_be_visible()
    page.evaluate("() => new Promise((resolve) => setTimeout(resolve))")
    return popup


def choose_from(page, menu, action):
    button(page, menu).click()
    opened(page, "menu").get_by_role("menuitem", name=action).click()


def drag_files(page, files, *kinds):
    """`files` maps names to bytes, and `kinds` are the events to send."""
    page.evaluate(DRAG, [[[name, list(data)] for name, data in files.items()], kinds])


def drop_on_home(page, texts):
    expect(page.get_by_role("region", name="Start from a file")).to_be_visible()
    # A drop is ignored while a dialog is there, as one that has just been closed still is.
    expect(page.get_by_role("dialog", include_hidden=True)).to_have_count(0)
    drag_files(page, {name: text.encode() for name, text in texts.items()}, "dragover", "drop")


def choose_file(page, control, file):
    with page.expect_file_chooser() as chooser:
        control.click()
    chooser.value.set_files(file)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()
