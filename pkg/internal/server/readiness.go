package server

import (
	"errors"
)

// checkLoaded returns an error that says what the server still lacks in order to answer.
func (s *server) checkLoaded() error {
	if s.running.Load() == nil {
		return errors.New("the rules are not loaded yet")
	}
	if s.awaitingTrust.Load() {
		return errors.New("the CA is not registered yet")
	}
	_, err := s.certificate.Certificate()
	return err
}

// checkReady is the readiness probe. It does not require the webhook to be registered.
// If it did, a missing registration would take every replica out of the Service: none
// could answer when the registration came back, and helm upgrade --wait could not finish.
func (s *server) checkReady() error {
	if s.stopping.Err() != nil {
		return errors.New("stopping")
	}
	if err := s.checkLoaded(); err != nil {
		return err
	}
	return s.https.checkListening()
}

// isRegistered reports whether the registration covers every rule. It is always
// true for a server that stands alone, which does not register itself.
func (s *server) isRegistered() bool {
	return !s.unregistered.Load()
}
