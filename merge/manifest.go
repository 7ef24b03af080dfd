package merge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"time"

	"github.com/skillstate/skillstate/gen"
	"github.com/skillstate/skillstate/internal/disk"
	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

// ManifestName is the manifest's name in the state folder.
const ManifestName = "install-manifest.json"

// manifest records what exact undo needs. It never says what to delete: that is
// known by content, so no manifest can send a delete anywhere.
type manifest struct {
	Version     int    `json:"version"`
	Generator   string `json:"generator"`
	InstalledAt string `json:"installedAt"`
	// Hosts and SkillPath describe the generated files to people and other tools.
	SkillPath string                                  `json:"skillPath,omitempty"`
	Hosts     map[string]map[string]map[string]string `json:"hosts"`
	Files     map[string]*fileRecord                  `json:"files"`
	// Sums has the checksum of each generated file as it was written, by which an edit is known.
	Sums map[string]string `json:"sums,omitempty"`
	// FoundDirs were there before anything of ours was in them.
	FoundDirs  []string    `json:"foundDirs"`
	Unfinished *unfinished `json:"unfinished,omitempty"`
}

type fileRecord struct {
	// Found is true for a config that was there before our entry.
	Found bool `json:"found,omitempty"`
	// Undo is the editor's record.
	Undo json.RawMessage `json:"undo,omitempty"`
	// Replaced is the user's file that --force overwrote.
	Replaced *[]byte `json:"replaced,omitempty"`
}

func (r *fileRecord) isEmpty() bool { return !r.Found && r.Undo == nil && r.Replaced == nil }

const (
	manifestVersion = 2
	generator       = "skillstate"
)

var errNewerManifest = errors.New("it is from a newer release")

func newManifest() *manifest {
	return &manifest{
		Version: manifestVersion, Generator: generator, InstalledAt: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
		Files: map[string]*fileRecord{}, FoundDirs: []string{},
	}
}

// readManifest returns an empty manifest where there is none to go by. former is
// true for the npm predecessor's, which holds nothing that we need.
func readManifest(content []byte) (m *manifest, former bool, err error) {
	if content == nil {
		return newManifest(), false, nil
	}
	object, err := ojson.ParseObject(content)
	if err != nil {
		return newManifest(), false, err
	}
	version := ojson.As[float64](object, "version")
	switch {
	case version > manifestVersion:
		return newManifest(), false, errNewerManifest
	case version < 1:
		return newManifest(), false, errors.New("it has no version")
	case object.Get("generator") != generator:
		return newManifest(), true, nil
	}
	m = newManifest()
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte(place.BOM)), m); err != nil {
		return newManifest(), false, err
	}
	m.Files = maps.Collect(maps.All(m.Files))
	maps.DeleteFunc(m.Files, func(_ string, record *fileRecord) bool { return record == nil })
	return m, false, nil
}

func (m *manifest) file(path string) *fileRecord {
	if m.Files[path] == nil {
		m.Files[path] = &fileRecord{}
	}
	return m.Files[path]
}

// describe adds an artifact, which landed at configPath, to the host records.
func (m *manifest) describe(a gen.Artifact, configPath string) {
	if a.Host == "" && a.Kind == gen.File {
		return
	}
	if m.Hosts[a.Host] == nil {
		m.Hosts[a.Host] = map[string]map[string]string{}
	}
	if path.Base(a.Path) == "SKILL.md" && m.SkillPath == "" {
		m.SkillPath = a.Path
	}
	if name := map[gen.Kind]string{gen.Hooks: "hooks", gen.Member: "mcp", gen.Table: "mcp"}[a.Kind]; name != "" {
		m.Hosts[a.Host][name] = map[string]string{"configPath": configPath}
		maps.Copy(m.Hosts[a.Host][name], a.Record)
	}
}

func (m *manifest) encode(extra map[string]any) ([]byte, error) {
	maps.DeleteFunc(m.Files, func(_ string, r *fileRecord) bool { return r.isEmpty() })
	own, err := ojson.From(m)
	if err != nil {
		return nil, err
	}
	more, err := ojson.From(extra)
	if err != nil {
		return nil, fmt.Errorf("the manifest's extra members: %w", err)
	}
	members, _ := more.(*ojson.Object)
	for key, value := range members.All() {
		own.(*ojson.Object).Set(key, value)
	}
	return ojson.Pretty(own), nil
}

// ignoreStateDir keeps the state folder out of git, and a project's out of Prettier's way.
func (p *Plan) ignoreStateDir() error {
	file, err := p.openBookkeeping(disk.IgnoreName)
	if err != nil {
		return err
	}
	file.After = p.state.IgnoreRules(file.After)
	if file, err = p.openBookkeeping(disk.PrettierName); err == nil && file.After == nil && path.Base(p.stateDir) == disk.DirName {
		file.After = []byte(disk.PrettierRules)
	}
	return err
}

// openManifest reads the manifest, and takes up what a command that was stopped
// noted in it. The manifest is an empty one if its content is damaged.
func (s *planner) openManifest() (former bool, damage, err error) {
	if s.manifestFile, err = s.openBookkeeping(ManifestName); err != nil {
		return false, nil, err
	}
	s.manifestFile.mode = disk.Private // It can hold what --force replaced.
	s.manifest, former, damage = readManifest(s.manifestFile.Before)
	if s.manifest.Unfinished != nil {
		s.stopped, s.manifest.Unfinished = *s.manifest.Unfinished, nil
	}
	s.sawFormer = former || s.stopped.Former
	return former, damage, nil
}
