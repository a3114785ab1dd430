"""The folders, and the commands of their page, on a real API server. No operator or pod runs."""

import gzip
import json
import os
import re
import ssl
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import yaml

from serve.haproxy import free_ports
from serve.settings import Limits
from tests.fixtures.s3 import KEYS, wait_until
from tests.k8s.manifests import FOLDERS, ROOT, pods, program, render, run, under

HOST = "dst.example.com"
TOKEN = "testing"


@contextmanager
def running(name, flags, log, ready, env=None):
    """Run a server for the length of the block, which starts once `ready()` is true."""

    def answers():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return ready()

    command = [program(name), *(f"--{flag}={value}" for flag, value in flags.items())]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file, env=env) as process:
        try:
            wait_until(answers)
            yield
        finally:
            process.kill()


class Cluster:
    """An API server on loopback. One certificate serves it, its service accounts and the Ingress."""

    def __init__(self, folder):
        self.folder, self.certificate, self.key = folder, folder / "tls.crt", folder / "tls.key"
        self.env = os.environ | KEYS | {"KUBECONFIG": str(folder / "config"), "KUBECACHEDIR": str(folder / "cache")}
        names = f"subjectAltName=IP:127.0.0.1,DNS:{HOST}"
        request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=test", "-addext", names]
        run(program("openssl"), *request, "-out", self.certificate, "-keyout", self.key)
        trusting = ssl.create_default_context(cafile=self.certificate)
        self.http = httpx.Client(verify=trusting, trust_env=False, timeout=60)

    def start(self, stack):
        client, peer, port = free_ports(3)
        store, url = f"http://127.0.0.1:{client}", f"https://127.0.0.1:{port}"
        etcd = {
            "data-dir": self.folder / "etcd",
            "listen-client-urls": store,
            "advertise-client-urls": store,
            "listen-peer-urls": f"http://127.0.0.1:{peer}",
            "initial-advertise-peer-urls": f"http://127.0.0.1:{peer}",
            "initial-cluster": f"default=http://127.0.0.1:{peer}",
            "unsafe-no-fsync": "true",
        }
        stack.enter_context(running("etcd", etcd, self.folder / "etcd.log", lambda: self._healthy(f"{store}/health")))
        (self.folder / "tokens").write_text(f"{TOKEN},admin,admin,system:masters\n")
        server = {
            "etcd-servers": store,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "10.0.0.0/24",
            "tls-cert-file": self.certificate,
            "tls-private-key-file": self.key,
            "token-auth-file": self.folder / "tokens",
            "service-account-issuer": url,
            "service-account-key-file": self.key,
            "service-account-signing-key-file": self.key,
            "disable-admission-plugins": "ServiceAccount",  # No controller makes the default account.
        }
        log = self.folder / "server.log"
        stack.enter_context(running("kube-apiserver", server, log, lambda: self._healthy(f"{url}/readyz")))
        config = {
            "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": str(self.certificate)}}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (self.folder / "config").write_text(yaml.safe_dump(config))

    def _healthy(self, url):
        return self.http.get(url, headers={"Authorization": f"Bearer {TOKEN}"}).is_success

    def kubectl(self, *arguments, given=None):
        return run(program("kubectl"), "--warnings-as-errors", *arguments, input=given, env=self.env, cwd=ROOT)

    def follow(self, words):
        """Run the block of the page that holds `words`, but for its `helm` command."""
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/kubernetes.md").read_text(), re.DOTALL)
        [block] = [each for each in blocks if words in each]
        run("bash", "-ec", f"helm() {{ :; }}\n{block}", env=self.env, cwd=self.folder)


@pytest.fixture(scope="module")
def cluster(corpora, tmp_path_factory):
    """A cluster with KubeRay's definitions, prepared as the page says."""
    definitions = sorted((corpora.parent / "kuberay-crds").glob("*.yaml.gz"))
    if not definitions:
        pytest.skip("there is no kuberay-crds beside DST_TEST_DATA")
    for name in ("kubectl", "etcd", "kube-apiserver"):
        program(name)
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    with ExitStack() as stack, cluster.http:
        cluster.start(stack)
        text = "\n---\n".join(gzip.decompress(file.read_bytes()).decode() for file in definitions)
        run("kubectl", "create", "--validate=false", "-f", "-", input=text, env=cluster.env)
        cluster.kubectl("wait", "crd", "--all", "--for=condition=Established", "--timeout=200s")
        cluster.kubectl("create", "namespace", "traefik")
        for words in ("create namespace dst", "kind: IngressClass", "create secret tls"):
            cluster.follow(words)
        yield cluster


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_folder_is_accepted(cluster, folder):
    applied = cluster.kubectl("apply", "--server-side", "-k", folder)
    assert applied.count("serverside-applied") == len(render(folder))


def test_a_misspelt_field_is_refused(cluster):
    text = yaml.safe_dump_all(render("k8s/train")).replace("authOptions", "authOption")
    with pytest.raises(AssertionError, match="authOption"):
        cluster.kubectl("apply", "--server-side", "--dry-run=server", "-f", "-", given=text)


def test_every_pod_is_valid_and_admitted_as_restricted(cluster):
    """A custom resource's pods are otherwise checked only when the operator creates them."""
    specs = [pod["spec"] for folder in FOLDERS for pod in pods(render(folder))]
    listed = [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, "spec": spec} for spec in specs]
    for pod in listed:  # Stand-ins for the volumes that a StatefulSet claims.
        volumes = [{"name": each["name"], "emptyDir": {}} for mounts in under("volumeMounts", pod) for each in mounts]
        pod["spec"] = pod["spec"] | {"volumes": volumes}
    text = yaml.safe_dump_all(listed)
    assert cluster.kubectl("create", "--dry-run=server", "-f", "-", given=text).count("created") == len(specs)
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        cluster.kubectl("create", "--dry-run=server", "-f", "-", given=text.replace("NonRoot: true", "NonRoot: false"))


def test_the_page_creates_every_secret_and_key_that_is_named(cluster):
    listed = json.loads(cluster.kubectl("get", "secrets", "-o", "json"))["items"]
    secrets = {each["metadata"]["name"]: each["data"] for each in listed}
    everything = [render(folder) for folder in FOLDERS]
    keys = [*under("secretKeyRef", everything)]
    names = {each["name"] for each in [*keys, *under("secretRef", everything)]} | {*under("secretName", everything)}
    assert names == secrets.keys()
    assert all(secrets[each["name"]].get(each["key"]) for each in keys)
    assert "configMap" not in str(everything)


def test_minio_can_be_applied_before_the_service(cluster):
    applied = cluster.kubectl("apply", "--server-side", "-k", "k8s/laptop", "--selector", "app=dst-minio", "-o", "name")
    assert set(applied.split()) == {
        f"{kind}/dst-minio" for kind in ("service", "statefulset.apps", "networkpolicy.networking.k8s.io")
    }


class Counting(BaseHTTPRequestHandler):
    """Answers with the size of the body that reached it."""

    def do_POST(self):
        size = len(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(size).encode())


@pytest.fixture
def serve_service(cluster):
    """In the place of the operator's Service, one that leads to `Counting`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Counting) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        ports = f"--tcp=8000:{server.server_port}"
        cluster.kubectl("create", "service", "externalname", "dst-serve-svc", "--external-name=localhost", ports)
        yield
        server.shutdown()


def test_the_ingress_has_tls_and_a_body_limit(cluster, serve_service, tmp_path):
    cluster.kubectl("apply", "--server-side", "-k", "k8s")
    plain, secure = free_ports(2)
    flags = {
        "global.checknewversion": "false",
        "global.sendanonymoususage": "false",
        "entrypoints.web.address": f"127.0.0.1:{plain}",
        "entrypoints.websecure.address": f"127.0.0.1:{secure}",
        "entrypoints.websecure.http.tls": "true",
        "providers.kubernetesingressnginx": "true",
    }

    def post(size, origin=f"https://127.0.0.1:{secure}"):
        named = {"headers": {"Host": HOST}, "extensions": {"sni_hostname": HOST}}
        return cluster.http.post(f"{origin}/v1/track", content=b"x" * size, **named)

    with running("traefik", flags, tmp_path / "log", lambda: post(1).status_code != 404, cluster.env):
        limit = Limits().body_bytes
        assert post(limit).text == str(limit)
        assert post(limit + 1).status_code == 413
        assert post(1, f"http://127.0.0.1:{plain}").headers["Location"].startswith(f"https://{HOST}")
