package cli

import "testing"

func TestRepair(t *testing.T) {
	const (
		naive  = `[{"op":"add","path":"/metadata/labels/a.io/b","value":1}]`
		mended = "[\n" + `  {"op":"test","path":"/metadata/labels","value":null},` + "\n" + `  {"op":"add","path":"/metadata/labels","value":{"a.io/b":"1"}}` + "\n]\n"
		sound  = "[ {\"op\": \"add\", \"path\": \"/immutable\",\n  \"value\": true, \"why\": 1.50} ]\n"
	)
	files := map[string]string{
		"o.yaml": plainMap, "two.yaml": plainMap + "---\n" + plainMap, "empty.yaml": "# nothing\n", "helm.yaml": "metadata:\n  {{- include \"labels\" . }}\n  name: a\n",
		"zone.yaml": "{apiVersion: example.com/v1, kind: Zone, spec: {}}", "crd.yaml": zoneCRD,
		"naive.json": naive, "sound.json": sound, "windows.yaml": "\ufeff---\r\n- op: add\r\n  path: /metadata/labels/a.io/b\r\n  value: 1\r\n---\r\n",
	}
	mends := []string{"is one key", "wants a string", "/metadata/labels does not exist"}
	runInvocations(t, "repair", map[string]invocation{
		"file":            {files: files, args: "-f o.yaml --patch naive.json", stdout: mended, notes: mends},
		"inline":          {files: files, args: "-f o.yaml --patch " + naive, stdout: mended, notes: mends},
		"patch on stdin":  {files: files, args: "-f o.yaml --patch -", stdin: naive, stdout: mended, notes: mends},
		"object on stdin": {files: files, args: "-f - --patch windows.yaml", stdin: plainJSON, stdout: mended, notes: mends},
		"with a CRD": {files: files, args: `-f zone.yaml --crd crd.yaml -p [{"op":"add","path":"/spec/ports/80","value":1}]`,
			stdout: "[\n" + `  {"op":"test","path":"/spec/ports","value":null},` + "\n" + `  {"op":"add","path":"/spec/ports","value":{"80":"1"}}` + "\n]\n", notes: []string{"wants a string"}},
		"sound": {files: files, args: "-f o.yaml --patch sound.json", stdout: sound},

		"no meaning":    {files: files, args: `-f o.yaml -p [{"op":"test","path":"/kind","value":"Pod"}]`, exit: 2, notes: []string{"--patch:1: operation 1 (test /kind)"}},
		"two objects":   {files: files, args: "-f two.yaml -p naive.json", exit: 2, notes: []string{"two.yaml:6: a second document"}},
		"empty":         {files: files, args: "-f o.yaml -p empty.yaml", exit: 2, notes: []string{"empty.yaml: it is empty"}},
		"Helm template": {files: files, args: "-f helm.yaml -p naive.json", exit: 2, notes: []string{"helm.yaml:2:", "Helm"}},
		"stdin twice":   {files: files, args: "-f - -p -", exit: 2, notes: []string{"only one"}},
		"no patch":      {files: files, args: "-f o.yaml", exit: 2, notes: []string{"--patch"}},
	})
}
