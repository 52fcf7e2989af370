# make demo [INPUT=video]   play a flight through the ROS 2 nodes, and write a report
# make test                 linter, type checker and tests
# Both set up .venv and build the package. A sourced ROS 2 is used if there is one, else ROS 2 from wheels.

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.PHONY: demo test build
PYTHON ?= python3
VENV := $(CURDIR)/.venv
unexport INPUT
export DEMO_INPUT := $(value INPUT)

ifeq ($(ROS_DISTRO),)
ACTIVATE := source "$(VENV)/bin/activate" && export AMENT_PREFIX_PATH="$(VENV)"
else
ACTIVATE := source "$(VENV)/bin/activate"
endif
RUN := $(ACTIVATE) && source build/install/local_setup.bash &&

demo: build
	@$(RUN) python -m crowd_perception.ros.demo "$$DEMO_INPUT"

test: build
	$(RUN) ruff check . && ruff format --check . && mypy && pytest

build: .venv/ready
	@$(ACTIVATE) && python -m colcon --log-base build/log build --paths . \
		--build-base build/colcon --install-base build/install \
		--cmake-args --no-warn-unused-cli -Wno-dev -DCMAKE_BUILD_TYPE=Release -DPython3_EXECUTABLE="$(VENV)/bin/python"

.venv/ready: $(wildcard requirements/*.txt) setup.cfg
	@{ command -v cmake && command -v g++; } > /dev/null || { echo "error: install cmake and g++ first" >&2; exit 1; }
ifeq ($(ROS_DISTRO),)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -r requirements/tested.txt -r requirements/ros-wheels.txt -e .
	@# The wheels name the include folder of the machine that built them.
	sed -i -E 's#/opt/python/[^";]*;?##g' .venv/share/*/cmake/*generator_pyExport.cmake
else
	$(PYTHON) -m venv --system-site-packages .venv
	@# ROS 2's own Python decides which versions fit.
	.venv/bin/pip install -e '.[train,export,mavlink]' deprecated matplotlib pycocotools tabulate hypothesis mypy 'pytest<9' ruff
endif
	.venv/bin/pip install --no-deps -r requirements/no-deps.txt
	touch $@
