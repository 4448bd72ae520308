package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	certutil "k8s.io/client-go/util/cert"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const fileErrors = `kubegraft_rule_load_errors{source="files"}`

// project updates a directory as the kubelet updates a mounted ConfigMap or Secret.
func project(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	old, _ := filepath.EvalSymlinks(filepath.Join(dir, "..data"))
	version := filepath.Join(dir, ".."+rand.Text())
	testenv.Must(t, os.Mkdir(version, 0o700))
	for name, text := range files {
		testenv.WriteFile(t, filepath.Join(version, name), text)
	}
	testenv.Must(t, os.Symlink(filepath.Base(version), filepath.Join(dir, "..next")))
	testenv.Must(t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
	for name := range files {
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)); !os.IsExist(err) {
			testenv.Must(t, err)
		}
	}
	testenv.Must(t, os.RemoveAll(old))
}

func TestRulesFollowAConfigMap(t *testing.T) {
	t.Parallel()
	for _, path := range []string{".", "a.yaml"} {
		dir := t.TempDir()
		project(t, dir, map[string]string{"a.yaml": sets("a", "one")})
		r := start(t, Options{Paths: []string{filepath.Join(dir, path)}})
		testenv.Must(t, r.writes(`{"a":"one"}`))
		for _, value := range []string{"two", "six"} {
			project(t, dir, map[string]string{"a.yaml": sets("a", value)})
			r.awaitWrites(`{"a":"` + value + `"}`)
		}
	}
}

func TestRulesFollowADirectory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := testenv.WriteFile(t, filepath.Join(dir, "a.yaml"), sets("a", "one"))
	r := start(t, Options{Paths: []string{dir}})

	b := testenv.WriteFile(t, filepath.Join(dir, "new", "b.yaml"), sets("b", "one"))
	r.awaitWrites(`{"a":"one","b":"one"}`)
	testenv.AwaitMetric(t, r.MetricsAddress, "kubegraft_rules_loaded", 2)

	testenv.Must(t, os.Rename(a, a+"~"))
	testenv.WriteFile(t, a, sets("a", "two"))
	r.awaitWrites(`{"a":"two","b":"one"}`)

	testenv.Must(t, os.Remove(b))
	r.awaitWrites(`{"a":"two"}`)

	testenv.WriteFile(t, a, "# Nothing for now.\n")
	r.awaitWrites("")
}

func TestABadEditKeepsTheLastGoodRules(t *testing.T) {
	t.Parallel()
	good := sets("a", "good")
	beforeSteps, _, _ := strings.Cut(good, "  steps")
	for name, edit := range map[string]struct{ text, says string }{
		"misspelt":          {strings.Replace(good, "{data", "{dada", 1), "a.yaml:6"},
		"cut short":         {good[:len(good)-5], "a.yaml:"},
		"cut between lines": {beforeSteps, "steps"},
		"nameless":          {strings.Replace(good, "name: a", "", 1), "needs a name"},
		"emptied":           {"", "emptied"},
		"deleted":           {says: "no such file"},
		"needs a cluster":   {strings.Replace(good, "]}", "], namespaceSelector: {matchLabels: {a: b}}}", 1), "--cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "a.yaml"), good)
			r := start(t, Options{Paths: []string{file}})
			if name == "deleted" {
				testenv.Must(t, os.Remove(file))
			} else {
				testenv.WriteFile(t, file, edit.text)
			}
			r.awaitLog("Kept the last good version of a rule")
			r.awaitLog(edit.says)
			testenv.AwaitMetric(t, r.MetricsAddress, fileErrors, 1)
			testenv.Must(t, r.writes(`{"a":"good"}`))
			testenv.Must(t, r.probe("/readyz"))

			testenv.WriteFile(t, file, sets("a", "mended"))
			r.awaitWrites(`{"a":"mended"}`)
			testenv.AwaitMetric(t, r.MetricsAddress, fileErrors, 0)
		})
	}
}

func misspelt(name string) string { return strings.Replace(sets(name, "bad"), "{data", "{dada", 1) }

func documents(texts ...string) string { return strings.Join(texts, "---\n") }

func TestAtTheStartWhatIsBadStopsOnlyItself(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, "1.yaml"), documents(sets("a", "one"), misspelt("bad"), "spec: [\n", sets("b", "one")))
	testenv.WriteFile(t, filepath.Join(dir, "below", "2.yaml"), documents(sets("a", "again"), sets("c", "one")))
	testenv.Must(t, os.Symlink(dir, filepath.Join(dir, "below", "loop")))
	link := filepath.Join(dir, "below", "link.yaml")
	testenv.Must(t, os.Symlink("nowhere", link))
	r := start(t, Options{Paths: []string{filepath.Join(dir, "absent"), dir}, Presets: []string{"no-such-preset", "run-as-non-root"}})

	testenv.Must(t, r.writes(`{"a":"one","b":"one","c":"one"}`))
	testenv.AwaitMetric(t, r.MetricsAddress, "kubegraft_rules_loaded", 4)
	problems := []string{"dada", "1.yaml:15: invalid YAML", "duplicate name", "link.yaml: no such file", "absent: no such file", "no-such-preset"}
	for _, problem := range problems {
		r.awaitLog(problem)
	}
	testenv.AwaitMetric(t, r.MetricsAddress, fileErrors, float64(len(problems)))

	testenv.Must(t, os.Remove(link))
	testenv.AwaitMetric(t, r.MetricsAddress, fileErrors, float64(len(problems)-1))
}

func TestABadEditHoldsBackNoOtherChange(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	edit := func(texts ...string) { project(t, dir, map[string]string{"rules.yaml": documents(texts...)}) }
	edit(sets("a", "one"), sets("b", "one"), sets("c", "one"))
	r := start(t, Options{Paths: []string{dir}})

	edit(misspelt("a"), sets("b", "two"), sets("d", "one"), misspelt("e"))
	r.awaitWrites(`{"a":"one","b":"two","d":"one"}`)
	testenv.AwaitMetric(t, r.MetricsAddress, fileErrors, 2)

	// Any rule that has gone may be in the document that cannot be parsed.
	edit("spec: [\n", sets("b", "six"))
	r.awaitWrites(`{"a":"one","b":"six","d":"one"}`)

	edit(sets("b", "six"))
	r.awaitWrites(`{"b":"six"}`)
	testenv.AwaitMetric(t, r.MetricsAddress, fileErrors, 0)
}

// newPair returns the files of a certificate for loopback, and a client's trust in it.
func newPair(t *testing.T) (map[string]string, *tls.Config) {
	t.Helper()
	chain, key, err := certutil.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	testenv.Must(t, err)
	roots, err := certutil.NewPoolFromBytes(chain)
	testenv.Must(t, err)
	return map[string]string{"tls.crt": string(chain), "tls.key": string(key)}, &tls.Config{RootCAs: roots}
}

func TestCertificatesAreReloaded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, trustFirst := newPair(t)
	second, trustSecond := newPair(t)
	project(t, dir, first)
	r := start(t, Options{CertDir: dir})

	project(t, dir, map[string]string{"tls.crt": second["tls.crt"], "tls.key": first["tls.key"]})
	r.awaitLog("Kept the last good certificates")
	_, err := r.patch(trustFirst)
	testenv.Must(t, err)

	project(t, dir, second)
	testenv.Eventually(t, func() error {
		_, err := r.patch(trustSecond)
		return err
	})
	chain, err := certutil.ParseCertsPEM([]byte(second["tls.crt"]))
	testenv.Must(t, err)
	testenv.AwaitMetric(t, r.MetricsAddress, "kubegraft_certificate_expiry_timestamp_seconds", float64(chain[0].NotAfter.Unix()))
}

// newClient returns a client with a certificate that is its own CA.
func newClient(t *testing.T) (caPEM string, config *tls.Config) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testenv.Must(t, err)
	cert, err := certutil.NewSelfSignedCACert(certutil.Config{CommonName: "client"}, key)
	testenv.Must(t, err)
	text, err := certutil.EncodeCertificates(cert)
	testenv.Must(t, err)
	config = trustAnyone()
	config.Certificates = []tls.Certificate{{Certificate: [][]byte{cert.Raw}, PrivateKey: key}}
	return string(text), config
}

func TestOnlyClientsOfTheLatestClientCAGetIn(t *testing.T) {
	t.Parallel()
	firstCA, first := newClient(t)
	secondCA, second := newClient(t)
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "ca.crt"), firstCA)
	r := start(t, Options{ClientCA: file})
	admitsOnly := func(want *tls.Config) {
		t.Helper()
		for i, client := range []*tls.Config{trustAnyone(), first, second} {
			if _, err := r.patch(client); (err == nil) != (client == want) {
				t.Errorf("client %d: %v", i, err)
			}
		}
	}
	admitsOnly(first)
	testenv.WriteFile(t, file, secondCA)
	r.awaitLog("Reloaded certificates")
	admitsOnly(second)
}
