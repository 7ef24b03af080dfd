package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	top, _ := filepath.Glob("../../*.md")
	inDocs, _ := filepath.Glob("../../docs/*.md")
	inFolders, _ := filepath.Glob("../../docs/*/*.md")
	unlinked := map[string]bool{}
	for _, page := range slices.Concat(inDocs, inFolders) {
		unlinked[page] = true
	}
	for _, page := range slices.Concat(top, inDocs, inFolders) {
		text, _ := os.ReadFile(page)
		for _, match := range link.FindAllStringSubmatch(fence.ReplaceAllString(string(text), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			delete(unlinked, target)
			if _, err := os.Stat(target); err != nil || (match[2] != "" && !slices.Contains(anchorsOf(target), match[2])) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
	if len(unlinked) > 0 || len(inFolders) == 0 {
		t.Errorf("of %d pages, none links to %v", len(inFolders), unlinked)
	}
}

func anchorsOf(page string) (anchors []string) {
	text, _ := os.ReadFile(page)
	for _, match := range heading.FindAllStringSubmatch(string(text), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}
