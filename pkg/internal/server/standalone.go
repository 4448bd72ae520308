package server

import (
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/server/certs"
	"github.com/kubegraft/kubegraft/pkg/internal/server/rulestore"
)

// standAlone sets up a server that has no cluster. It serves the rules in files
// and presets, and cannot look up namespaces or owners.
func (s *server) standAlone() error {
	log := s.Logger.WithName("rules")
	rules := &rulestore.Standalone{Files: s.files, Catalog: s.Catalog}
	load := func() error {
		set, err := rules.Load(log)
		if err != nil {
			return err
		}
		s.use(set, engine.Options{OptOutLabel: s.OptOutLabel, Installation: s.Installation}, nil)
		return nil
	}
	if err := load(); err != nil {
		return err
	}
	s.metrics.loadErrors("files", rules.Errors)
	if err := s.useStandaloneCertificate(); err != nil {
		return err
	}
	return s.watch("rules", s.files, func() {
		if err := load(); err != nil {
			log.Error(err, "Kept the last good rules")
		}
	})
}

func (s *server) useStandaloneCertificate() error {
	if s.CertDir != "" {
		return s.useCertDir(func() {})
	}
	selfSigned, err := certs.SelfSigned(s.https.hosts())
	if err != nil {
		return err
	}
	s.certificate = selfSigned
	return nil
}
