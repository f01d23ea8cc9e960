# For KubeRay 1.6 or later. Set the image and its version of Ray: see docs/cluster.md.
# A RayJob that has finished or failed is final, and `kubectl apply` won't start it again.
# To go on from what is stored: kubectl replace --force -f recipes/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: capsbench
spec:
  entrypoint: >-
    bench run robustness --profile paper --address auto --data-dir /mnt/data --out /mnt/results
  backoffLimit: 3  # each retry gets a new cluster, and resumes from /mnt/results
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}  # the operator makes one, and gives it to every pod
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}  # it runs the driver, and no trial
      template:
        spec:
          containers:
            - name: head
              image: capsbench:latest
              resources:
                limits: {cpu: "2", memory: 16Gi}
              volumeMounts: [{name: results, mountPath: /mnt}]
          volumes: [{name: results, persistentVolumeClaim: {claimName: capsbench}}]
    workerGroupSpecs:
      - groupName: gpus
        replicas: 4
        minReplicas: 4  # a request that no running node has room for is refused
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: capsbench:latest
                resources:
                  limits: {cpu: "4", memory: 16Gi, nvidia.com/gpu: 1}
