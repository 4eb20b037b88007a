from PIL import Image
from playwright.sync_api import expect

from veredit.studio.tutorial import editing
from veredit.studio.tutorial.texts import Quiz, Tutorial

MARKUP = "<img src=x onerror=alert(1)>"
QUESTIONS = Quiz().questions[:3]


def answer(page, questions, *, rightly):
    for question in questions:
        group = page.get_by_role("group").filter(has=page.locator(f"[name='{question.id}']"))
        group.get_by_label(question.choices[question.right - (not rightly)], exact=True).check()
    expect(page.locator("#quiz")).to_have_attribute("aria-busy", "false")


def test_a_newcomer_fails_meets_a_changed_quiz_and_passes(project, admin, member, visit, accessible):
    editing.save_quiz(project, admin, Quiz(questions=QUESTIONS), 1)
    page = visit(member(name=MARKUP, qualified=False), "/learn")
    expect(page.get_by_role("heading", name="The counting rule")).to_be_visible()
    accessible(page)
    page.get_by_role("link", name="Go to the quiz").click()
    answer(page, QUESTIONS[:2], rightly=True)
    answer(page, QUESTIONS[2:], rightly=False)
    page.reload()
    expect(page.get_by_text("3 of 3 answered")).to_be_visible()
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_role("heading", name="Not yet: 2 of 3 right")).to_be_visible()
    expect(page.locator("#standing").get_by_role("link")).to_have_text(["The six categories"])
    accessible(page)
    for path in (
        "/learn",
        "/learn/quiz",
        "/api/learn/paper",
        "/learn/edit/quiz",
        "/api/learn/documents/quiz",
    ):
        assert QUESTIONS[0].explanation not in page.request.get(path).text()
    assert [page.request.get(it).status for it in ("/curate", "/learn/results")] == [403, 403]

    answer(page, QUESTIONS, rightly=True)
    editing.save_quiz(project, admin, Quiz(questions=QUESTIONS[:2]), 2)
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed the quiz")
    expect(page.get_by_text("2 of 2 answered")).to_be_visible()
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_text(QUESTIONS[0].explanation)).to_be_visible()
    page.get_by_role("link", name="Start curating").click()
    expect(page.get_by_text("There are no photos yet")).to_be_visible()

    results = visit(admin, "/learn/results")
    expect(results.get_by_role("row", name=MARKUP).locator(".badge")).to_have_text(
        ["Passed", "Pass: 2 of 2", "Fail: 2 of 3"]
    )


def test_the_tutorials_editor_loses_nothing_to_a_reload_or_a_conflict(
    project, admin, member, visit, tmp_path
):
    Image.new("RGB", (60, 40), "red").save(tmp_path / "red.png")
    page, questions = visit(admin, "/learn/edit/tutorial"), []
    page.on("dialog", lambda it: (questions.append(it.type), it.accept()))
    page.get_by_role("button", name="Add a section").click()
    page.get_by_label("Title").fill(MARKUP)
    page.get_by_label("Text").fill(f"**{MARKUP}** is 2 * 3 * 4\n\n- one\n- *two*\n\n|a|b|\n|-|-|\n|c|d|")
    page.locator("input[type=file]").set_input_files(tmp_path / "red.png")
    page.get_by_label("Caption").fill(MARKUP)
    page.get_by_label("Move section 7 up").click()
    page.get_by_label("Remove section 1").click()
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Your unsaved changes are back.")
    assert questions == ["beforeunload"]

    editing.restore(project, member("admin", "second"), "tutorial", 1)
    page.keyboard.press("Control+s")
    expect(page.get_by_role("dialog")).to_contain_text("second restored the default tutorial")
    page.get_by_role("button", name="Replace theirs with mine").click()
    expect(page.get_by_text("Everything is saved")).to_be_visible()
    page.get_by_role("button", name="Restore the default").click()
    expect(page.locator(".part .name").first).to_have_text(Tutorial().sections[0].title)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".part .name").nth(4)).to_have_text(MARKUP)

    page.goto("/learn")
    lesson = page.locator(".lesson").nth(4)
    expect(lesson.locator("h2, strong, figcaption")).to_have_text([MARKUP] * 3)
    expect(lesson.locator("p, em, td")).to_have_text([f"{MARKUP} is 2 * 3 * 4", "two", "c", "d"])
    expect(lesson.locator("img")).to_have_js_property("naturalWidth", 60)


def test_the_quizs_editor_keeps_the_right_choice_when_another_goes(project, admin, visit, accessible):
    page = visit(admin, "/learn/edit/quiz")
    page.get_by_label("Pass mark").fill("50")
    page.get_by_role("button", name="Add a question").click()
    page.get_by_role("textbox", name="Question", exact=True).fill(MARKUP)
    page.get_by_label("Explanation").fill(MARKUP)
    for number, words in enumerate(["First", "Second", MARKUP], 1):
        page.get_by_label(f"Words of choice {number}").fill(words)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_have_text("Mark the right choice of question 11.")
    page.get_by_label("The right one is choice 3").check()
    page.get_by_label("Remove choice 1").click()
    accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Edited the quiz")
    quiz = project.document("quiz", Quiz)[0]
    assert (quiz.needed, quiz.questions[-1].choices, quiz.questions[-1].right) == (6, ["Second", MARKUP], 1)
    page.goto("/learn/quiz")
    expect(page.locator(".question").last.get_by_text(MARKUP)).to_have_count(3)
