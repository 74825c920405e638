package reports

import "example.com/verify/result"

// explain says what a kind of problem is and what to do about it, for a reader who has only the alert.
func explain(kind result.Kind, category result.Category) (title, help string) {
	const orAccept = " If the change is intended, a maintainer can accept it."
	switch kind {
	case result.KindProtectedFileChanged:
		return "A protected file changed", "This file decides how the project is checked. Restore it." + orAccept
	case result.KindTestRemoved:
		return "A test was removed", "A test that ran at the base revision no longer runs. Restore it." + orAccept
	case result.KindTestMoved:
		return "A test moved", "A test of the base revision now runs under another name. " +
			"Check that it tests the same thing."
	case result.KindTestSkipped:
		return "A test is now skipped", "A test that ran at the base revision is skipped. Enable it again." + orAccept
	case result.KindNoTestsRan:
		return "No tests ran", "A stage that should run tests reported none. Check its filters, and how it finds tests."
	case result.KindSuppressionAdded:
		return "A check was silenced", "The change adds a suppression. Mend what it hides." + orAccept
	case result.KindAssertionRemoved:
		return "An assertion was removed",
			"A test checks less than it did at the base revision. Restore the assertion." + orAccept
	case result.KindFlakyTest:
		return "A check is flaky",
			"It failed, and then passed on a retry. Look for a dependence on timing, order or shared state."
	case result.Kind(result.CodeTimeout):
		return "A stage timed out", "The command ran past its time. Look for a hang, or raise the stage's timeout."
	case result.Kind(result.CodeWorkspaceMutated):
		return "A stage changed a file",
			"The command wrote outside its `writes`. Stop it writing there, or list the path."
	}
	switch category {
	case result.CategoryCompile:
		return "The compiler reported a problem", "Mend the first error first, since later ones often follow from it."
	case result.CategoryTest:
		return "A test failed", "Mend the code that the test checks. Removing or skipping the test is reported too."
	case result.CategoryLint:
		return "A linter reported a problem",
			"The code breaks a rule of one of the project's linters. The linter's manual explains the rule."
	case result.CategoryFormat:
		return "A file is not formatted",
			"The project's formatter would change this file. `verify run --fix` applies its edits."
	case result.CategoryBuild:
		return "The build reported a problem", "The fault is in the build's configuration or its dependencies."
	case result.CategoryIntegrity:
		return "The checks were weakened",
			"The project is checked less than at the base revision. Restore what changed." + orAccept
	}
	return "A command reported a problem", "The message says how the command ended. The job's log has the rest."
}
