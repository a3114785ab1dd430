"""What an API server would let through."""

import math
import re
import runpy
import shlex
import sys
import tomllib
from types import SimpleNamespace
from unittest import mock

import pytest
from pydantic import BaseModel

from serve.haproxy import OPTIMISED
from serve.settings import KEY_VARIABLE, Limits, ServeSettings
from tests.k8s.manifests import (
    FOLDERS,
    ROOT,
    SERVING,
    cluster,
    edited,
    plain_variables,
    pods,
    ray_spec,
    render,
    resources,
    serve_config,
    under,
)

every_folder = pytest.mark.parametrize("folder", FOLDERS)
every_service = pytest.mark.parametrize("folder", SERVING)


def unknown_keys(given, parsed):
    """The keys of `given` that pydantic dropped in making `parsed`."""
    if isinstance(parsed, list):
        return [key for pair in zip(given, parsed, strict=True) for key in unknown_keys(*pair)]
    if not isinstance(parsed, BaseModel):
        return []
    known = given.keys() & type(parsed).model_fields.keys()
    return [*given.keys() - known, *(key for name in known for key in unknown_keys(given[name], getattr(parsed, name)))]


def labelled_pods(folder):
    """Each pod with its labels, among them the one that the operator gives to workers."""
    workers = pods(cluster(folder)["workerGroupSpecs"])
    added = {"ray.io/node-type": "worker"}
    return [(pod["metadata"]["labels"] | (added if pod in workers else {}), pod) for pod in pods(render(folder))]


def selected(folder, selector):
    return [pod for labels, pod in labelled_pods(folder) if selector.items() <= labels.items()]


def ports(pod):
    return {port["name"]: port["containerPort"] for listed in under("ports", pod) for port in listed}


def test_every_folder_that_can_be_applied_is_tested():
    found = {file.parent.relative_to(ROOT).as_posix() for file in (ROOT / "k8s").rglob("kustomization.yaml")}
    assert found == {*FOLDERS, "k8s/base", "k8s/settings"}


def test_one_file_sets_the_image_the_host_and_the_model(tmp_path):
    model = "s3://bucket/run #2: best/model"
    copy = edited(tmp_path, image="mine:1", cudaImage="mine:1-cuda", host="mine.test", model=model)
    for folder, image in zip(FOLDERS, ["mine:1", "mine:1-cuda", "mine:1", "mine:1-cuda"], strict=True):
        assert set(under("image", ray_spec(copy / folder))) == {image}
        assert not re.search(r"example\.com|IMAGE|HOST|MODEL|dst-settings", str(render(copy / folder)))
    for folder in SERVING:
        assert serve_config(copy / folder)["applications"][0]["args"]["model"] == model
    [ingress] = resources(copy / "k8s", "Ingress")
    assert [*under("host", ingress)] == ingress["spec"]["tls"][0]["hosts"] == ["mine.test"]


def test_a_new_model_restarts_no_pod(tmp_path):
    assert cluster(edited(tmp_path, model="s3://bucket/new/model") / "k8s") == cluster("k8s")


@every_service
def test_the_serve_config_has_no_unknown_key(folder):
    from ray.serve.schema import ServeDeploySchema

    config = serve_config(folder)
    assert unknown_keys(config, ServeDeploySchema.model_validate(config)) == []
    misspelt = config | {"applications": [config["applications"][0] | {"route_prefx": "/"}]}
    assert unknown_keys(misspelt, ServeDeploySchema.model_validate(misspelt)) == ["route_prefx"]


@every_service
def test_replicas_fit_their_pods_with_room_for_a_roll_out(folder):
    from serve.app import build

    [application], [group] = serve_config(folder)["applications"], cluster(folder)["workerGroupSpecs"]
    settings = ServeSettings.model_validate(application["args"])
    deployment = build(settings)._bound_deployment
    [limits] = under("limits", group)
    assert deployment.ray_actor_options["num_cpus"] == int(group["rayStartParams"]["num-cpus"]) < int(limits["cpu"])
    assert deployment.ray_actor_options["num_gpus"] == int(limits.get("nvidia.com/gpu", 0)) == (folder == "k8s/gpu")
    assert 1 < settings.min_replicas == group["minReplicas"] == group["replicas"] < settings.max_replicas
    surge = math.ceil(settings.max_replicas * deployment._deployment_config.max_surge_percent / 100)
    assert settings.max_replicas < settings.max_replicas + surge <= group["maxReplicas"]
    assert cluster(folder)["enableInTreeAutoscaling"]
    [budget] = resources(folder, "PodDisruptionBudget")
    assert 0 < budget["spec"]["minAvailable"] < group["minReplicas"]


@every_service
def test_every_serving_pod_has_the_key_and_the_optimised_mode(folder):
    assert "no_auth" not in serve_config(folder)["applications"][0]["args"]
    for pod in pods(cluster(folder)):
        assert {name: value for name, value in plain_variables(pod).items() if name.startswith("RAY_")} == OPTIMISED
        [variables] = under("env", pod)
        assert [each for each in variables if each["name"] == KEY_VARIABLE and "valueFrom" in each]
        assert ports(pod)["serve"] == 8000


@every_folder
def test_the_ray_cluster_is_one_that_the_operator_runs_safely(folder):
    spec = cluster(folder)
    assert f"ray=={spec['rayVersion']}" in (ROOT / "constraints.txt").read_text().splitlines()
    assert spec["authOptions"] == {"mode": "token"}
    assert spec["headGroupSpec"]["rayStartParams"]["num-cpus"] == "0"
    assert not [*under("enableIngress", spec), *under("serviceType", spec), *under("readinessProbe", spec)]
    assert all(group["minReplicas"] <= group["replicas"] <= group["maxReplicas"] for group in spec["workerGroupSpecs"])
    assert all([*under("secretRef", pod)] == [{"name": "dst-s3"}] for pod in pods(spec))


@every_folder
def test_every_container_has_limits(folder):
    for pod in pods(render(folder)):
        for container in pod["spec"]["containers"]:
            assert {"cpu", "memory"} <= container["resources"]["limits"].keys()


@every_folder
def test_every_selector_finds_a_pod(folder):
    services = [each["spec"]["selector"] for each in resources(folder, "Service")]
    namespaces = [each["matchLabels"] for each in under("namespaceSelector", render(folder))]
    for selector in [*services, *under("matchLabels", render(folder))]:
        assert selector in namespaces or selected(folder, selector), selector


@every_service
def test_every_address_leads_to_a_port_of_a_pod(folder):
    served = set()
    for service in resources(folder, "Service"):
        [pod], [port] = selected(folder, service["spec"]["selector"]), service["spec"]["ports"]
        assert ports(pod)[port["targetPort"]] == port["port"]
        served.add(f"{service['metadata']['name']}:{port['port']}")
    endpoints = [plain_variables(pod).get("AWS_ENDPOINT_URL") for pod in pods(cluster(folder))]
    assert len(set(endpoints)) == 1
    called = {cluster(folder)["gcsFaultToleranceOptions"]["redisAddress"]}
    assert called | {each.removeprefix("http://") for each in endpoints if each} == served


@pytest.mark.parametrize("folder", ["k8s", "k8s/gpu"])
def test_the_ingress_leads_to_the_api_alone(folder):
    [ingress], [service] = resources(folder, "Ingress"), resources(folder, "RayService")
    backend = {"name": f"{service['metadata']['name']}-serve-svc", "port": {"number": 8000}}
    assert [*under("service", ingress)] == [backend]
    limit = ingress["metadata"]["annotations"]["nginx.ingress.kubernetes.io/proxy-body-size"]
    assert limit == f"{Limits().body_bytes >> 20}m"


@every_folder
def test_policies_cover_every_pod_and_open_the_dashboard_to_the_operator_alone(folder):
    policies = [each["spec"] for each in resources(folder, "NetworkPolicy")]
    covered = [pod for each in policies for pod in selected(folder, each["podSelector"]["matchLabels"])]
    assert all(pod in covered for pod in pods(render(folder)))
    rules = [rule for each in policies for rule in each["ingress"]]
    assert all(rule["from"] for rule in rules)
    opened = {
        (*selector["matchLabels"].items(), port["port"])
        for rule in rules
        for selector in under("namespaceSelector", rule)
        for port in rule["ports"]
    }
    clients = {(("dst-client", "true"), port) for port in (8000, 8080) if folder in SERVING}
    assert opened == {(("kubernetes.io/metadata.name", "ray-system"), 8265), *clients}


def test_the_job_parses_and_gets_the_gpus_it_asks_for():
    python, option, module, *flags = shlex.split(ray_spec("k8s/train")["entrypoint"])
    assert (python, option) == ("python", "-m")
    trained = SimpleNamespace(id="", scores={"dev_jga": 0})
    with (
        mock.patch("ray_jobs.run.train", return_value=trained) as train,
        mock.patch.object(sys, "argv", [module, *flags]),
        pytest.raises(SystemExit, check=lambda exit: not exit.code),
    ):
        runpy.run_module(module, run_name="__main__")
    [config], [group] = train.call_args.args, cluster("k8s/train")["workerGroupSpecs"]
    [limits] = under("limits", group)
    assert 1 < config.workers * config.gpus_per_worker == group["replicas"] * int(limits["nvidia.com/gpu"])
    assert all(path.startswith("s3://") for path in [*config.train, config.dev, config.out])
    assert f"{config.out}/model" == serve_config("k8s")["applications"][0]["args"]["model"]
    assert ray_spec("k8s/train")["shutdownAfterJobFinishes"]


def test_the_build_context_holds_the_package_and_nothing_else():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    kept = {line.removeprefix("!") for line in rules if line.startswith("!")}
    assert rules[0] == "*"
    assert kept == {*packages["packages"], "README.md", "constraints.txt", "pyproject.toml"}
