package explain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// write saves files, given as name and text in turn, and returns their folder.
func write(t testing.TB, files ...string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// overlaid returns the inquiry with one more configuration. A key that does not start with yarn. gets the prefix.
func overlaid(t testing.TB, in Inquiry, lines ...string) Inquiry {
	t.Helper()
	var text strings.Builder
	for _, line := range lines {
		if !strings.HasPrefix(line, "yarn.") {
			text.WriteString(settings.Prefix)
		}
		text.WriteString(line + "\n")
	}
	in.Configs = append(slices.Clone(in.Configs), filepath.Join(write(t, "keys.txt", text.String()), "keys.txt"))
	return in
}

func diagnosed(t testing.TB, in Inquiry) *Report {
	t.Helper()
	report, err := Diagnose(t.Context(), new(capacity.Types), in)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// findingFor returns the finding of an application or, if the id is empty, of a user.
func findingFor(t testing.TB, in Inquiry, application, user string) diagnose.Finding {
	t.Helper()
	findings := diagnosed(t, in).findings
	for _, f := range findings {
		if f.Application == application && (application != "" || f.User == user) {
			return f
		}
	}
	t.Fatalf("no finding for %q of %q among %+v", application, user, findings)
	return diagnose.Finding{}
}

func textOf(t testing.TB, report *Report) string {
	t.Helper()
	var text strings.Builder
	if err := report.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return text.String() + strings.Join(report.Warnings, "\n")
}
