from playwright.sync_api import expect

from tests.microarrays import table_of, text_of, two_classes


def upload(page, field, text):
    file = {"name": f"{field}.txt", "mimeType": "text/plain", "buffer": text.encode()}
    page.set_input_files(f"[name={field}_file]", file)


def test_classifying_an_upload_and_changing_the_options(page, site, serious_faults):
    page.goto(f"{site}microarrays/classify")
    assert serious_faults() == []
    text = text_of(table_of(two_classes(30, 5, apart=3)[0]))
    upload(page, "table", text.replace("g0\t", "<img src=x>\t"))
    upload(page, "classes", "\n".join(["<img src=x>", *(f"g{n}" for n in range(1, 10))]))
    page.get_by_role("button", name="Run").click()
    names = page.locator(".row-names")
    expect(names).to_contain_text("[+]<img src=x>")
    expect(page.locator(".figures")).to_contain_text("100.0%")
    canvas = page.locator(".heat-map canvas")
    assert canvas.bounding_box()["height"] == names.bounding_box()["height"]
    assert serious_faults() == []
    before = canvas.evaluate("canvas => canvas.toDataURL()")
    page.get_by_label("Green–red").check()
    assert canvas.evaluate("canvas => canvas.toDataURL()") != before
    page.get_by_label("Find in this list").fill("G17")
    expect(page.locator("[data-list] tbody tr")).to_have_count(1)

    page.get_by_role("link", name="Change the options").click()
    page.get_by_label("Method").select_option("svm-radial")
    expect(page.locator("[name=penalty]")).to_be_hidden()
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#result")).to_contain_text("Radial SVM")


def test_a_search_or_a_click_names_a_gene(page, site, serious_faults):
    page.goto(f"{site}microarrays/pca")
    upload(page, "table", "ID\ta\tb\nwest\t-4\t0\neast\t4\t0\nmiddle\t0\t0\nn\t0\t1\ns\t0\t-1\n")
    page.get_by_role("button", name="Run").click()
    plot, found = page.locator("#scatter canvas"), page.locator(".found")
    expect(plot).to_have_accessible_name(
        "PC2: 5.9% of the variance against PC1: 94.1% of the variance"
    )
    page.get_by_label("Find genes").fill("EST")
    expect(found).to_have_text("west")
    box = plot.bounding_box()
    plot.click(position={"x": box["width"] - 40, "y": box["height"] / 2 - 17})
    expect(found).to_have_text("east")
    assert serious_faults() == []


def test_the_other_examples_fit_a_phone(page, site, serious_faults):
    page.set_viewport_size({"width": 380, "height": 760})
    for name, selector, count in ("kmeans", ".heat-map", 6), ("compare", "meter", 9):
        page.goto(f"{site}microarrays/{name}")
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        page.get_by_role("button", name="Try an example").click()
        expect(page.locator(selector)).to_have_count(count)
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        assert serious_faults() == []
